"""Made-up programs in the shapes that turn a careless replay quadratic. Each grows in step with its `n`."""

import json
from collections.abc import Callable, Iterator
from math import isqrt
from pathlib import Path

Lines = Iterator[str]


def header(ranks: int) -> str:
    return f'{{"world_size":{ranks},"implementation":"mpich"}}\n'


def call(caller: int, name: str, **args: object) -> str:
    return json.dumps({"rank": caller, "call": f"MPI_{name}", "args": args}, separators=(",", ":")) + "\n"


def message(rank: int, name: str, count: int = 1, comm: str = "MPI_COMM_WORLD", **args: object) -> str:
    return call(rank, name, count=count, datatype="MPI_INT", comm=comm, **args)


def pending_receives(n: int) -> Lines:
    yield header(2)
    yield from (message(1, "Irecv", source=0, tag=0, request=i) for i in range(n))
    yield from (message(0, "Send", dest=1, tag=0) for _ in range(n))
    yield from (call(1, "Wait", request=i, status={"source": 0, "tag": 0}) for i in reversed(range(n)))


def distinct_tags(n: int) -> Lines:
    yield header(2)
    yield from (message(0, "Send", dest=1, tag=i) for i in range(n))
    yield from (message(1, "Recv", source=0, tag=i) for i in reversed(range(n)))


def wildcards(n: int, with_status: bool = False) -> Lines:
    yield header(4097)
    for i in range(n):
        yield message(1 + i % 4096, "Send", count=1 + i % 2 * with_status, dest=0, tag=0)
        status = {"status": {"source": 1 + i % 4096}} if with_status else {}
        yield message(0, "Recv", count=2, source="MPI_ANY_SOURCE", tag="MPI_ANY_TAG", comm="MPI_COMM_WORLD", **status)
    yield from (call(rank, "Wtime") for rank in range(4097))


def types_made_and_freed(n: int) -> Lines:
    yield header(1)
    for i in range(n):
        yield call(0, "Type_vector", count=1 + i, blocklength=2, stride=3, oldtype="MPI_INT", newtype=f"t{i}")
        yield call(0, "Type_free", datatype=f"t{i}")


def communicators_made_and_freed(n: int) -> Lines:
    yield header(2)
    for rank in range(2):
        for i in range(n):
            if i % 2:
                yield call(rank, "Comm_split", comm="MPI_COMM_WORLD", color=0, key=-rank, newcomm="c")
            else:
                yield call(rank, "Comm_dup", comm="MPI_COMM_WORLD", newcomm="c")
            yield call(rank, "Barrier", comm="c")
            yield call(rank, "Comm_free", comm="c")


def nested_type(n: int) -> Lines:
    yield header(1)
    for i in range(n):
        yield call(0, "Type_contiguous", count=1, oldtype=f"t{i - 1}" if i else "MPI_INT", newtype=f"t{i}")


def indexed_type(n: int) -> Lines:
    yield header(1)
    yield call(0, "Type_indexed", count=n, array_of_blocklengths=[1] * n,
               array_of_displacements=list(range(0, 2 * n, 2)), oldtype="MPI_INT", newtype="t")


def alltoallv(n: int) -> Lines:
    ranks = isqrt(n)
    yield header(ranks)
    for rank in range(ranks):
        counts = [(rank + peer) % 3 for peer in range(ranks)]
        yield call(rank, "Alltoallv", sendcounts=counts, sendtype="MPI_INT", recvcounts=counts, recvtype="MPI_INT",
                   comm="MPI_COMM_WORLD")


def interleaved(n: int) -> Lines:
    yield header(4096)
    for _ in range(n // 8192):
        yield from (message(rank, "Send", dest=(rank + 1) % 4096, tag=0) for rank in range(4096))
        yield from (message(rank, "Recv", source=(rank - 1) % 4096, tag=0) for rank in range(4096))


def grid_rank(rank: int, ranks: int) -> Lines:
    """One rank of a square grid, with a split, a dup, halo messages and an Alltoall."""
    side = isqrt(ranks)
    row, column = divmod(rank, side)
    yield call(rank, "Init")
    yield call(rank, "Dims_create", nnodes=ranks, ndims=2, dims=[0, 0])
    yield call(rank, "Cart_create", comm_old="MPI_COMM_WORLD", ndims=2, dims=[side, side], periods=[1, 1], reorder=0,
               comm_cart="grid")
    yield call(rank, "Comm_split", comm="grid", color=row, key=column, newcomm="row")
    yield call(rank, "Comm_dup", comm="grid", newcomm="halo")
    for down, across in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        peer = (row + down) % side * side + (column + across) % side
        yield message(rank, "Irecv", 100, "halo", source=peer, tag=0, request="r")
        yield message(rank, "Send", 100, "halo", dest=peer, tag=0)
        yield call(rank, "Wait", request="r")
    yield call(rank, "Alltoall", sendcount=1, sendtype="MPI_INT", recvcount=1, recvtype="MPI_INT", comm="grid")
    yield from (call(rank, "Comm_free", comm=name) for name in ("halo", "row", "grid"))
    yield call(rank, "Finalize")


def write_grid(ranks: int, file: Path, folder: Path) -> None:
    folder.mkdir()
    with file.open("w") as joined:
        joined.write(header(ranks))
        for rank in range(ranks):
            calls = "".join(grid_rank(rank, ranks))
            joined.write(calls)
            (folder / f"rank{rank}.jsonl").write_text(header(ranks) + calls)


SHAPES: dict[str, tuple[Callable[[int], Lines], int]] = {
    "a million pending receives": (pending_receives, 10**6),
    "a million distinct tags": (distinct_tags, 10**6),
    "a million wildcards, 4,096 senders": (wildcards, 10**6),
    "the same with statuses": (lambda n: wildcards(n, with_status=True), 10**6),
    "a million types made and freed": (types_made_and_freed, 10**6),
    "a million communicators made and freed": (communicators_made_and_freed, 10**6),
    "a type nested 100,000 deep": (nested_type, 10**5),
    "an indexed type of a million blocks": (indexed_type, 10**6),
    "Alltoallv on 4,096 ranks": (alltoallv, 4096**2),
    "4,096 ranks interleaved call by call": (interleaved, 4 * 10**6),
}
