/* Small MPI programs that are hard on a recorder. The argument names one. */

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { kThreads = 4, kRounds = 300, kTimedCalls = 1000000 };

/* Thread t moves t + 1 ints in each round. The library hands freed requests from thread to thread. */
static void* exchange(void* argument) {
  const int tag = *(int*)argument;
  int rank = 0;
  int data[kThreads] = {0};
  int room[kThreads];
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int round = 0; round < kRounds; ++round) {
    MPI_Request requests[2];
    MPI_Irecv(room, kThreads, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(data, tag + 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  return NULL;
}

static void run_threads(void) {
  pthread_t threads[kThreads];
  int tags[kThreads];
  for (int i = 0; i < kThreads; ++i) {
    tags[i] = i;
    pthread_create(&threads[i], NULL, exchange, &tags[i]);
  }
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
}

static void kill_self(int unused) {
  (void)unused;
  raise(SIGKILL);
}

static int free_inner(MPI_Comm outer, int key, void* inner, void* state) {
  (void)outer, (void)key, (void)state;
  return MPI_Comm_free(inner);
}

/* As libraries such as PETSc do, it frees a communicator from inside MPI_Comm_free. */
static void run_callback(void) {
  MPI_Comm outer;
  MPI_Comm inner;
  int key = 0;
  MPI_Comm_dup(MPI_COMM_WORLD, &outer);
  MPI_Comm_dup(outer, &inner);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_inner, &key, NULL);
  MPI_Comm_set_attr(outer, key, &inner);
  MPI_Comm_free(&outer);
}

static void time_calls(void) {
  double data = 0;
  const double start = MPI_Wtime();
  for (int i = 0; i < kTimedCalls / 3; ++i) {
    MPI_Request request;
    MPI_Irecv(&data, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&data, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  printf("%g\n", (MPI_Wtime() - start) / kTimedCalls);
}

int main(int argc, char** argv) {
  const char* name = argv[1];
  int number = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, strcmp(name, "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &number);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  if (strcmp(name, "threads") == 0) run_threads();
  if (strcmp(name, "callback") == 0) run_callback();
  if (strcmp(name, "timing") == 0) time_calls();
  if (strcmp(name, "abort") == 0 && rank == 1) MPI_Abort(MPI_COMM_WORLD, 7);
  for (int i = 0; strcmp(name, "polls") == 0 && i < kTimedCalls / 10; ++i)
    MPI_Iprobe(0, 9, MPI_COMM_WORLD, &number, MPI_STATUS_IGNORE);
  if (strcmp(name, "deadlock") == 0) {
    signal(SIGALRM, kill_self);
    alarm(1);
    MPI_Recv(&number, 1, MPI_INT, 1 - rank, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}
