#include "support/harness.h"

namespace mpitrace::test {
namespace {

TEST(Communicator, a_split_orders_by_key_and_peers_are_world_ranks) {
  const Report report = analyze(R"(
    0 Comm_split color=7 key=5 newcomm=a
    1 Comm_split color=MPI_UNDEFINED key=0 newcomm=MPI_COMM_NULL
    2 Comm_split color=7 key=-1 newcomm=b
    0 Send count=1 datatype=MPI_INT dest=0 tag=0 comm=a
    2 Recv count=1 datatype=MPI_INT source=1 tag=0 comm=b)");
  EXPECT_EQ(report.column("comm_size"), value_of("[2, 0, 2]"));
  EXPECT_EQ(report.column("comm_rank"), value_of("[1, 0]"));
  EXPECT_EQ(report.entry(0, 1)["dest"], 2);
  EXPECT_EQ(report.entry(0, 1)["comm"], report.entry(2, 1)["comm"]);
}

TEST(Communicator, group_algebra_needs_only_one_rank) {
  const Report report = analyze(R"(
    {"world_size": 10}
    6 Comm_group group=all
    6 Group_range_incl group=all n=1 ranges=[[8,2,-2]] newgroup=even
    6 Group_incl group=all n=2 ranks=[4,9] newgroup=two
    6 Group_difference group1=even group2=two newgroup=rest
    6 Comm_create_group group=rest tag=0 newcomm=c
    6 Send count=1 datatype=MPI_INT dest=2 tag=0 comm=c)");
  EXPECT_TRUE(has(report.entry(6, 4), "{comm_size: 3, comm_rank: 1}"));
  EXPECT_EQ(report.entry(6, 5)["dest"], 2);
}

TEST(Communicator, a_grid_answers_its_questions) {
  const Report report = analyze(R"(
    {"world_size": 6}
    0-5 Cart_create ndims=2 dims=[2,3] periods=[0,1] reorder=1 comm_cart=grid
    0-5 Cart_sub comm=grid remain_dims=[1,0] newcomm=column
    5 Cart_shift comm=grid direction=0 disp=1
    5 Cart_shift comm=grid direction=1 disp=1
    5 Cart_coords comm=grid rank=4
    5 Cart_rank comm=grid coords=[0,-1]
    5 Isend count=1 datatype=MPI_INT dest=0 tag=0 comm=column request=r)");
  EXPECT_TRUE(has(report.entry(5, 2), "{rank_source: 2, rank_dest: <absent>}"));
  EXPECT_TRUE(has(report.entry(5, 3), "{rank_source: 4, rank_dest: 3}"));
  EXPECT_TRUE(has(report.entry(5, 4), "{coords: [1, 1]}"));
  EXPECT_TRUE(has(report.entry(5, 5), "{cart_rank: 2}"));
  EXPECT_EQ(report.entry(5, 6)["dest"], 2);
}

TEST(Communicator, a_split_by_type_is_known_only_from_its_members) {
  const std::string gather =
      "\n0-3 Allgather sendcount=1 sendtype=MPI_INT recvcount=1 recvtype=MPI_INT comm=node";
  const Report listed = analyze(
      "0-1 Comm_split_type key=0 split_type=1 newcomm=node members=[0,1]\n"
      "2-3 Comm_split_type key=0 split_type=1 newcomm=node members=[2,3]" +
      gather);
  EXPECT_EQ(listed.column("recv_bytes"), value_of("[8, 8, 8, 8]"));
  const Report unlisted = analyze("0-3 Comm_split_type key=0 split_type=1 newcomm=node" + gather);
  EXPECT_TRUE(has(unlisted.entry(0, 1), "{send_bytes: 4, recv_bytes: null}"));
  EXPECT_EQ(unlisted["complete"], true);
}

TEST(Communicator, recorded_answers_fill_in_for_missing_ranks) {
  const Report report = analyze(R"(
    {"world_size": 8}
    0 Comm_split color=0 key=0 newcomm=c
    0 Alltoall sendcount=1 sendtype=MPI_INT recvcount=1 recvtype=MPI_INT comm=c
    0 Comm_size comm=c size=4
    0 Send count=1 datatype=MPI_INT dest=3 tag=0 comm=c)");
  EXPECT_EQ(report.entry(0, 1)["send_bytes"], 16);
  EXPECT_TRUE(has(report.entry(0, 3), "{send_bytes: 4, dest: null}"));
  EXPECT_TRUE(has(report.json, "{matrix: [], matrix_unattributed_bytes: 4}"));
}

TEST(Communicator, spawned_processes_leave_null_only_what_depends_on_them) {
  const Report report = analyze(R"(
    {"world_size": 1}
    0 Comm_spawn root=0 intercomm=children
    0 Send count=1 datatype=MPI_INT dest=0 tag=0 comm=children
    0 Send count=2 datatype=MPI_INT dest=1 tag=0 comm=children
    0 Allreduce count=3 datatype=MPI_INT)");
  EXPECT_EQ(report.column("send_bytes"), value_of("[4, 8, 12]"));
  EXPECT_EQ(report.column("dest"), value_of("[null, null]"));
  EXPECT_THAT(report.problems(), ElementsAre("unfollowed"));
}

TEST(Communicator, the_size_of_the_world_is_inferred_only_from_a_full_set_of_ranks) {
  EXPECT_EQ(analyze("0-2 Barrier")["world_size"], 3);
  EXPECT_EQ(analyze("0 Barrier")["world_size"], nullptr);
  EXPECT_EQ(analyze("0-2 Bcast count=1 datatype=MPI_INT root=3")["world_size"], nullptr);
  EXPECT_EQ(analyze("0-2 Comm_size size=5")["world_size"], 5);
}

TEST(DimsCreate, prefers_the_recorded_answer_and_then_the_library_s) {
  const std::string call = "\n0 Dims_create nnodes=100 ndims=2 dims=[0,0]";
  EXPECT_TRUE(has(analyze(call).entry(0, 0), "{dims: [10, 10], dims_source: balanced}"));
  EXPECT_TRUE(has(analyze(call + " dims_out=[20,5]").entry(0, 0),
                  "{dims: [20, 5], dims_source: recorded, dims_balanced: [10, 10]}"));
  const Report legacy = analyze(R"({"implementation": "mpich-legacy"})" + call);
  EXPECT_TRUE(has(legacy.entry(0, 0), "{dims: [50, 2], dims_source: implementation}"));
  EXPECT_EQ(legacy.message("lopsided-grid"),
            "MPI_Dims_create: 100 ranks became the lopsided grid 50x2; 10x10 is balanced");
  EXPECT_TRUE(has(analyze("0 Dims_create nnodes=7 ndims=2 dims=[2,0]").entry(0, 0),
                  "{dims: null, dims_source: null}"));
}

}  // namespace
}  // namespace mpitrace::test
