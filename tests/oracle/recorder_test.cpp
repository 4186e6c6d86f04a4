#include "oracle/live_mpi.h"

namespace mpitrace::test {
namespace {

using Recorder = LiveMpi;

TEST_F(Recorder, keeps_each_thread_s_statuses_with_its_own_receives) {
  ASSERT_EQ(record(2, "scenarios threads").status, 0);
  const Report report(run);
  EXPECT_THAT(report.problems(), IsEmpty());
  int receives = 0;
  for (const Json& call : report["calls"]) {
    if (call["call"] != "MPI_Irecv") continue;
    ++receives;
    ASSERT_EQ(call["recv_bytes"], 4 * (call["tag"].get<int>() + 1)) << call;
    ASSERT_THAT(call["site"].get<std::string>(), ::testing::MatchesRegex("scenarios\\+0x[0-9a-f]+"));
  }
  EXPECT_EQ(receives, 2 * 4 * 300);
  EXPECT_THAT(read_file(run / "rank-0.jsonl"), HasSubstr("\"thread\":4"));
}

TEST_F(Recorder, a_killed_run_says_who_was_waiting_in_what) {
  EXPECT_NE(record(2, "scenarios deadlock").status, 0);
  const Report report(run);
  EXPECT_THAT(report.message("never-returned"),
              HasSubstr("MPI_Recv: rank 0 was still waiting here (source 1, tag 5"));
  EXPECT_THAT(report.problems(), Not(::testing::Contains("damaged-trace")));
}

TEST_F(Recorder, an_abort_is_in_the_trace) {
  EXPECT_NE(record(2, "scenarios abort").status, 0);
  EXPECT_EQ(Report(run).message("aborted"), "MPI_Abort: the program aborted here");
}

TEST_F(Recorder, folds_a_run_of_failed_polls) {
  ASSERT_EQ(record(1, "scenarios polls").status, 0);
  const std::vector<Json> lines = parse_lines(read_file(run / "rank-0.jsonl"));
  ASSERT_EQ(lines.size(), 7U);
  EXPECT_TRUE(has(lines[4], "{call: MPI_Iprobe, polls: 100000, args: {flag: 0}}"));
}

TEST_F(Recorder, sees_the_calls_of_a_callback) {
  ASSERT_EQ(record(2, "scenarios callback").status, 0);
  EXPECT_EQ(Report(run)["diagnostics"], Json::array());
}

TEST_F(Recorder, never_overwrites_or_joins_an_earlier_trace) {
  record(1, "scenarios plain");
  const std::string first = read_file(run / "rank-0.jsonl");
  EXPECT_THAT(record(2, "scenarios plain").err, HasSubstr("writing the trace to mpitrace-run-2"));
  std::filesystem::remove(scratch / "mpitrace-run-2/.job");
  record(2, "scenarios plain");
  record(1, "MPITRACE_DIR='else where/' scenarios plain");
  EXPECT_EQ(read_file(run / "rank-0.jsonl"), first);
  for (const auto& [name, ranks] :
       {std::pair("mpitrace-run", 1), {"mpitrace-run-2", 2}, {"mpitrace-run-3", 2}, {"else where", 1}}) {
    EXPECT_EQ(mismatch({{"world_size", ranks}, {"diagnostics", Json::array()}}, Report(scratch / name).json),
              "")
        << name;
  }
}

TEST_F(Recorder, lets_the_program_run_if_it_cannot_write) {
  const Ran ran = record(1, "MPITRACE_DIR=/proc/nowhere scenarios plain");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.err, HasSubstr("rank 0 stops recording: can't make /proc/nowhere"));
}

TEST_F(Recorder, records_fortran_or_says_that_it_is_bypassed) {
  const std::string compiler = is_open_mpi ? "mpifort.openmpi" : "mpifort.mpich";
  if (shell(compiler + " $SOURCE/tests/oracle/ring.f90 -o ring", scratch).status != 0)
    GTEST_SKIP() << "no " << compiler;
  const Ran ran = record(2, "./ring");
  ASSERT_EQ(ran.status, 0) << ran.err;
  if (is_open_mpi) {
    EXPECT_THAT(ran.err,
                HasSubstr("Fortran bindings bypass the recorder, first in MPI_Init, so there is no trace"));
    EXPECT_FALSE(exists(run));
    return;
  }
  const Report report(run);
  EXPECT_EQ(report.column("recv_bytes"), value_of("[80, 160, 24, 80, 160, 24]"));
  EXPECT_THAT(report["by_site"][0]["site"].get<std::string>(), HasSubstr("ring+0x"));
  EXPECT_EQ(report["diagnostics"], Json::array());
}

}  // namespace
}  // namespace mpitrace::test
