! Each rank passes a column of a matrix, and then a strided row, to the next.
program ring
  use mpi
  implicit none
  integer :: rank, ranks, row, error
  double precision :: grid(10, 20), incoming(200)

  grid = 1
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call MPI_Type_vector(20, 1, 10, MPI_DOUBLE_PRECISION, row, error)
  call MPI_Type_commit(row, error)
  call MPI_Sendrecv(grid, 10, MPI_DOUBLE_PRECISION, mod(rank + 1, ranks), 1, incoming, 200, MPI_DOUBLE_PRECISION, &
                    MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Sendrecv(grid, 1, row, mod(rank + 1, ranks), 2, incoming, 200, MPI_DOUBLE_PRECISION, &
                    MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, incoming, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Type_free(row, error)
  call MPI_Finalize(error)
end program ring
