#include "support/harness.h"

namespace mpitrace::test {
namespace {

constexpr std::string_view kThreeMessages = R"(
  {"world_size": 2}
  0-1 Init
  0 Send count=1 datatype=MPI_INT dest=1 tag=0
  0 Send count=2 datatype=MPI_INT dest=1 tag=0
  0 Send count=3 datatype=MPI_INT dest=1 tag=0
  1 Recv count=9 datatype=MPI_INT source=0 tag=0
  1 Recv count=9 datatype=MPI_INT source=0 tag=0
  1 Recv count=9 datatype=MPI_INT source=0 tag=0
  0-1 Finalize)";

/// Every length that is given must be the true one.
void expect_no_shifted_length(const Report& report) {
  EXPECT_EQ(report["complete"], false);
  for (const Json& call : report["calls"]) {
    if (call["call"] == "MPI_Recv" && !call["recv_bytes"].is_null()) {
      EXPECT_EQ(call["recv_bytes"], 4 * call["index"].get<int>()) << call;
    }
  }
}

TEST(Damage, a_lost_send_does_not_shift_later_lengths) {
  const Report report = analyze_text(replaced(trace_from(kThreeMessages), "\"count\":2,", "\"cou\n"));
  expect_no_shifted_length(report);
  EXPECT_TRUE(has(report["diagnostics"][0], "{code: damaged-trace, line: 5, rank: 0}"));
  EXPECT_EQ(report.entry(1, 1)["recv_bytes"], 4);
  EXPECT_EQ(report.entry(1, 2)["recv_bytes"], nullptr);
  EXPECT_EQ(report.entry(0, 3)["send_bytes"], 12);
}

TEST(Damage, a_cut_at_any_byte_is_found_and_shifts_nothing) {
  const std::string lines = trace_from(kThreeMessages);
  std::vector<Json> calls = parse_lines(lines);
  calls.erase(calls.begin());
  for (const std::string& whole : {lines, Json{{"calls", calls}}.dump(), Json(calls).dump(1)}) {
    for (size_t length = whole.find("MPI_Init") + 30; length + 2 < whole.size(); ++length) {
      SCOPED_TRACE(whole.substr(0, length));
      expect_no_shifted_length(analyze_text(whole.substr(0, length)));
    }
  }
}

TEST(Damage, junk_at_any_byte_of_a_send_shifts_nothing) {
  const std::string lines = trace_from(kThreeMessages);
  const size_t start = lines.rfind('\n', lines.find("\"count\":2")) + 1;
  for (size_t at = start; lines[at - 1] != '\n' || at == start; ++at) {
    std::string damaged = lines;
    damaged[at] = '\0';
    SCOPED_TRACE(at);
    const Report report = analyze_text(damaged);
    EXPECT_EQ(report["complete"], false);
    EXPECT_THAT(report.column("recv_bytes").back(), ::testing::AnyOf(Json(), Json(12)));
    EXPECT_THAT(report.entry(1, 2)["recv_bytes"], ::testing::AnyOf(Json(), Json(8)));
  }
}

TEST(Damage, a_rank_file_that_is_empty_or_missing_from_its_directory) {
  const Scratch run;
  for (const std::string rank : {"0", "3"})
    run.write("rank" + rank + ".jsonl",
              trace_from("{\"world_size\": 4}\n" + rank + " Allreduce count=1 datatype=MPI_INT"));
  run.write("rank1.jsonl", "");
  const Report report(run.path);
  EXPECT_THAT(report.problems(), ElementsAre("damaged-trace", "missing-rank"));
  EXPECT_EQ(report.message("missing-rank"), "the run has no file for rank 2");
  EXPECT_EQ(report["totals"]["collective"]["send_bytes"], 8);
  EXPECT_EQ(shell("mpitrace-size rank0.jsonl rank3.jsonl", run).status, 0)
      << "files named one by one are a selection";
}

TEST(Damage, a_cut_off_compressed_stream_gives_what_came_before) {
  const Ran ran = shell(
      "head -c 40000 $TRACES/cases/apps/lammps_melt.jsonl.gz | mpitrace-size - -f json --summary", Scratch());
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("the compressed data is cut off"));
  EXPECT_GT(Json::parse(ran.out)["totals"]["p2p"]["send_bytes"], 1'000'000);
}

TEST(Damage, survives_a_conversion) {
  const Scratch scratch;
  const Path damaged =
      scratch.write("damaged.jsonl", replaced(trace_from(kThreeMessages), "\"count\":2,", "\"cou\n"));
  EXPECT_EQ(analyze_text(converted(damaged))["calls"], Report(damaged)["calls"]);
  EXPECT_EQ(shell("mpitrace-size convert damaged.jsonl -o copy.jsonl", scratch).status, 3);
  EXPECT_EQ(shell("mpitrace-size copy.jsonl", scratch).status, 3);
}

/// Sanitizers reserve terabytes of addresses, so they can't run under a cap on those.
constexpr std::string_view kCaps = MPITRACE_SANITIZED ? "ulimit -t 60; " : "ulimit -t 10 -v 1000000; ";

TEST(Limits, input_past_one_is_refused_in_little_time_and_memory) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"(echo '{"world_size": 4000000000}')", "past the limit of 16777216"},
      {R"(echo '{"rank": 99999999, "call": "MPI_Init"}')", "past the limit of 16777216 ranks"},
      {R"((printf '{"call":"MPI_Send","args":{"count":'; yes '[' | tr -d '\n'))",
       "nested deeper than the limit of 64"},
      {R"((printf '{"call":"'; yes x | tr -d '\n'))", "longer than the limit of 64 MiB"},
      {R"((printf '{"call":"MPI_Alltoallv","args":{"sendcounts":['; yes 1, | head -n 16777216 | tr -d '\n'; echo '1]}}'))",
       "limit of 16777216 elements"}};
  for (const auto& [producer, complaint] : cases) {
    const Ran ran = shell(std::string(kCaps) + std::string(producer) + " | mpitrace-size -j2 -", Scratch());
    EXPECT_EQ(ran.status, 2) << producer;
    EXPECT_THAT(ran.err, HasSubstr(std::string(complaint)));
  }
}

TEST(Limits, one_rank_of_the_largest_world_costs_little) {
  const Scratch scratch;
  scratch.write("t", trace_from(R"(
    {"world_size": 16777216}
    9 Cart_create ndims=2 dims=[4096,4096] periods=[1,1] reorder=0 comm_cart=c
    9 Cart_sub comm=c remain_dims=[0,1] newcomm=row
    9 Alltoall sendcount=1 sendtype=MPI_INT recvcount=1 recvtype=MPI_INT comm=c)"));
  const Ran ran = shell(std::string(kCaps) + "mpitrace-size -j2 t -f json --matrix all", scratch);
  EXPECT_TRUE(
      has(Json::parse(ran.out),
          "{complete: true, totals: {collective: {send_bytes: 67108864}}, matrix_ranks_per_bin: 16384}"));
}

TEST(Damage, a_syntax_error_is_named) {
  const std::string lines = trace_from(kThreeMessages);
  const Report report = analyze_text(lines.substr(0, lines.size() - 2) + ",}\n");
  EXPECT_THAT(report.message("damaged-trace"), HasSubstr("this isn't valid JSON: unexpected '}'"));
  EXPECT_THAT(report.problems(), ElementsAre("damaged-trace"));
  EXPECT_THAT(analyze_text(replaced(lines, ":3,", ":NaN,")).message("damaged-trace"), HasSubstr("count\":N"));
  EXPECT_EQ(analyze_text("// a comment\n" + lines).message("damaged-trace"),
            "this text isn't a JSON object: // a comment");
}

}  // namespace
}  // namespace mpitrace::test
