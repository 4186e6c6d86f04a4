"""Long traces, made by repeating what each rank of a real run did between MPI_Init and MPI_Finalize."""

import gzip
import json
import shutil
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

CASES = Path(__file__).resolve().parents[2] / "traces" / "cases"


def json_pieces(case: str, times: int) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with its rank. The header comes first, under rank -1."""
    with gzip.open(CASES / "apps" / f"{case}.jsonl.gz", "rt") as trace:
        yield -1, next(trace)
        calls = sorted(((json.loads(line)["rank"], line) for line in trace), key=lambda call: call[0])
    for rank, own in groupby(calls, key=lambda call: call[0]):
        init, *middle, finalize = (line for _, line in own)
        for piece in [init, *["".join(middle)] * times, finalize]:
            yield rank, piece


def write_json(case: str, times: int, path: Path) -> None:
    """As JSON Lines, one document, or a directory of rank files, by the ending of `path`."""
    pieces = json_pieces(case, times)
    _, header = next(pieces)
    if not path.suffix:
        path.mkdir()
        for rank, own in groupby(pieces, key=lambda piece: piece[0]):
            with (path / f"rank{rank}.jsonl").open("w") as file:
                file.writelines([header, *(text for _, text in own)])
        return
    with path.open("w") as file:
        if path.suffix == ".jsonl":
            file.writelines([header, *(text for _, text in pieces)])
            return
        file.write(header.rstrip("}\n") + ',"calls":[')
        for number, (_, text) in enumerate(pieces):
            file.write(("," if number else "") + "\n" + text.rstrip().replace("\n", ",\n"))
        file.write("\n]}\n")


def write_dumpi(case: str, times: int, folder: Path) -> None:
    """For a run whose records all have a thread and both kinds of time, and whose MPI_Init has its arguments."""
    preamble_bytes = 29
    shutil.copytree(CASES / "dumpi" / case, folder)
    for path in folder.glob("*.bin"):
        data = path.read_bytes()

        def number(at: int, width: int, within: bytes = data) -> int:
            return int.from_bytes(within[at:at + width], "big")

        index_start = len(data) - 7 * 8
        sections = [number(at, 8) for at in range(index_start, len(data), 8)]
        calls = sections[4]
        argc_at = calls + 8 + preamble_bytes
        body_start = argc_at + 4
        for _ in range(number(argc_at, 4)):
            body_start += 4 + number(body_start, 4)
        body_end = min(start for start in sections if start > calls) - 2 - preamble_bytes
        growth = (body_end - body_start) * (times - 1)
        index = b"".join((start + growth if start > calls else start).to_bytes(8, "big") for start in sections)
        with path.open("wb") as file:
            file.writelines([data[:body_start], *[data[body_start:body_end]] * times, data[body_end:index_start]])
            file.write(index)


def true_matrix(key: str, times: int) -> list[dict[str, int]]:
    cells = json.loads((CASES / f"{key}.matrix.json").read_text())
    return [cell | {"messages": cell["messages"] * times, "bytes": cell["bytes"] * times} for cell in cells]
