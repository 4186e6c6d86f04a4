#include "support/harness.h"

namespace mpitrace::test {
namespace {

void expect_bytes(std::string_view script, std::string_view sent, std::string_view received) {
  const Report report = analyze(script);
  EXPECT_EQ(report.column("send_bytes"), value_of(sent)) << script;
  EXPECT_EQ(report.column("recv_bytes"), value_of(received)) << script;
  EXPECT_THAT(report.problems(), IsEmpty()) << script;
}

TEST(Collective, each_has_the_bytes_of_its_row) {
  expect_bytes("0-2 Bcast count=2 datatype=MPI_INT root=1", "[0, 8, 0]", "[8, 0, 8]");
  expect_bytes("0-2 Ireduce count=2 datatype=MPI_INT root=1 request=r", "[8, 8, 8]", "[0, 8, 0]");
  expect_bytes("0-2 Exscan_c count=2 datatype=MPI_INT", "[8, 8, 8]", "[0, 8, 8]");
  expect_bytes("0-2 Scatter sendcount=2 sendtype=MPI_INT recvcount=2 recvtype=MPI_INT root=2", "[0, 0, 24]",
               "[8, 8, 8]");
  expect_bytes("0-2 Allgather sendcount=2 sendtype=MPI_INT recvcount=2 recvtype=MPI_INT", "[8, 8, 8]",
               "[24, 24, 24]");
  expect_bytes("0-2 Reduce_scatter recvcounts=[1,0,3] datatype=MPI_INT", "[16, 16, 16]", "[4, 0, 12]");
  expect_bytes("0-2 Barrier", "[0, 0, 0]", "[0, 0, 0]");
}

TEST(Collective, in_place_gather_ignores_sendtype) {
  expect_bytes(R"(
    0 Gatherv sendbuf=MPI_IN_PLACE sendcount=-7 sendtype=junk recvcounts=[3,1] recvtype=MPI_INT root=0
    1 Gatherv sendcount=1 sendtype=MPI_INT recvcounts=0x7ffc0000 recvtype=junk root=0)",
               "[12, 4]", "[16, 0]");
}

TEST(Collective, alltoallw_sums_each_block_with_its_own_type) {
  expect_bytes(R"(
    0 Alltoallw sendcounts=[1,2] sendtypes=[MPI_CHAR,MPI_DOUBLE] recvcounts=[1,3] recvtypes=[MPI_CHAR,MPI_INT]
    1 Alltoallw sendcounts=[3,0] sendtypes=[MPI_INT,MPI_DATATYPE_NULL] recvcounts=[2,0] recvtypes=[MPI_DOUBLE,MPI_INT])",
               "[17, 12]", "[13, 16]");
}

TEST(Collective, on_an_intercommunicator_the_root_only_receives) {
  expect_bytes(R"(
    0-1 Comm_split color=0 key=0 newcomm=half
    2-4 Comm_split color=1 key=0 newcomm=half
    0-1 Intercomm_create local_comm=half local_leader=0 peer_comm=MPI_COMM_WORLD remote_leader=2 tag=1 newintercomm=both
    2-4 Intercomm_create local_comm=half local_leader=0 peer_comm=MPI_COMM_WORLD remote_leader=0 tag=1 newintercomm=both
    0 Gather recvcount=1 recvtype=MPI_INT root=MPI_ROOT comm=both
    1 Gather root=MPI_PROC_NULL comm=both
    2-4 Gather sendcount=1 sendtype=MPI_INT root=0 comm=both)",
               "[0, 0, 4, 4, 4]", "[12, 0, 0, 0, 0]");
}

TEST(Collective, the_edge_of_a_grid_has_fewer_neighbours) {
  expect_bytes(R"(
    0-2 Cart_create ndims=1 dims=[3] periods=[0] reorder=0 comm_cart=line
    0-2 Neighbor_allgather sendcount=1 sendtype=MPI_INT recvcount=1 recvtype=MPI_INT comm=line)",
               "[4, 4, 4]", "[4, 8, 4]");
}

TEST(OneSided, atomics_and_gets_have_their_bytes) {
  expect_bytes(R"(
    0-1 Win_create_dynamic win=w
    0 Rget origin_count=3 origin_datatype=MPI_INT target_rank=1 win=w request=r
    0 Fetch_and_op datatype=MPI_INT target_rank=1 op=MPI_NO_OP win=w
    0 Compare_and_swap datatype=MPI_INT target_rank=1 win=w
    0 Put origin_count=3 origin_datatype=MPI_INT target_rank=MPI_PROC_NULL win=w)",
               "[0, 0, 8, 0]", "[12, 4, 4, 0]");
}

TEST(Files, a_view_shows_its_type_and_a_split_read_counts_at_its_start) {
  const Report report = analyze(R"(
    0 File_open filename=grid.dat fh=f
    0 Type_vector count=2 blocklength=1 stride=4 oldtype=MPI_INT newtype=v
    0 Type_commit datatype=v
    0 File_set_view fh=f disp=0 etype=MPI_INT filetype=v
    0 File_read_all_begin fh=f count=10 datatype=MPI_INT
    0 File_read_all_end fh=f status={bytes:24})");
  EXPECT_TRUE(has(report.entry(0, 3), "{file: grid.dat, filetype_size: 8, filetype_extent: 20}"));
  EXPECT_TRUE(has(report.entry(0, 4), "{file: grid.dat, kind: io, recv_bytes: 24}"));
}

}  // namespace
}  // namespace mpitrace::test
