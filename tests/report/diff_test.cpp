#include "support/harness.h"

namespace mpitrace::test {
namespace {

class Diff : public ::testing::Test {
 protected:
  Diff() {
    write("old", 1000);
    write("grown", 1050);
  }

  void write(std::string_view name, int bytes, const std::string& more = "") const {
    scratch.write(name, trace_from("0 Send datatype=MPI_BYTE dest=1 tag=0 count=" + std::to_string(bytes) +
                                   "\n1 Recv count=9999 datatype=MPI_BYTE source=0 tag=0\n" + more));
  }
  Ran diff(const std::string& arguments) const { return shell("mpitrace-size diff " + arguments, scratch); }

  Scratch scratch;
};

TEST_F(Diff, ignores_times_handles_and_the_order_of_ranks) {
  scratch.write("a", trace_from("0-1 Comm_dup newcomm=x @time=1\n0-1 Allreduce count=1 datatype=MPI_INT "
                                "comm=x @time=2 @site=here"));
  scratch.write("b", trace_from("1 Comm_dup newcomm=77\n0 Comm_dup newcomm=77\n0 Wtime\n0-1 Allreduce "
                                "count=1 datatype=MPI_INT comm=77 @time=9"));
  const Ran ran = diff("a b");
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("PASS: no figure differs"));
}

TEST_F(Diff, the_tolerance_applies_to_each_figure) {
  EXPECT_EQ(diff("old grown").status, 1);
  EXPECT_EQ(diff("old grown --tolerance 4.9").status, 1);
  EXPECT_EQ(diff("old grown --tolerance 5%").status, 0);
  EXPECT_EQ(diff("grown old").status, 1);
  EXPECT_EQ(diff("grown old --growth-only").status, 0);
  write("new-call", 1000, "0-1 Barrier");
  EXPECT_EQ(diff("old new-call --tolerance 1000 --growth-only").status, 1)
      << "anything that appears from zero exceeds it";
}

TEST_F(Diff, a_changed_grid_is_a_difference) {
  write("square", 1, "0 Dims_create nnodes=100 ndims=2 dims=[0,0]");
  write("thin", 1, "0 Dims_create nnodes=100 ndims=2 dims=[0,0] dims_out=[50,2]");
  shell("mpitrace-size square -f json -o saved", scratch);
  EXPECT_EQ(diff("saved square").status, 0);
  EXPECT_THAT(diff("saved thin").out, ::testing::ContainsRegex("grid MPI_Dims_create 50x2 +calls +0 +1"));
}

TEST_F(Diff, a_saved_report_in_any_form_is_as_good_as_its_trace) {
  shell("mpitrace-size old -f json -o full; mpitrace-size old -f json --summary --matrix all | gzip >summary",
        scratch);
  scratch.write("sorted", "\xef\xbb\xbf" + Json::parse(read_file(scratch / "full")).dump(1));
  const Json changes = Json::parse(diff("old grown -f json").out)["changes"];
  EXPECT_TRUE(
      has(changes[0],
          "{table: kind, subject: p2p, old: 1000, new: 1050, change: 50, percent: 5, exceeds: true}"));
  for (const std::string saved : {"full", "summary", "sorted", "- <full"}) {
    EXPECT_EQ(Json::parse(diff(saved + " grown -f json").out)["changes"], changes) << saved;
  }
}

TEST_F(Diff, an_incomplete_input_cannot_pass) {
  write("cut", 1000, "0 Init");
  shell("mpitrace-size cut -f json -o saved; mpitrace-size old -f json | head -c -9 >half", scratch);
  for (const char* arguments : {"old cut", "cut cut", "saved old"})
    EXPECT_EQ(diff(arguments).status, 3) << arguments;
  EXPECT_THAT(diff("saved old").out, HasSubstr("never reached MPI_Finalize"));
  EXPECT_THAT(diff("half old").err, HasSubstr("half is a saved report that can't be read"));
}

TEST_F(Diff, refuses_a_baseline_with_another_filter_or_schema) {
  shell(R"(mpitrace-size old -f json --rank 0 -o narrow; sed 's/"schema": 1/"schema": 2/' narrow >newer)",
        scratch);
  EXPECT_THAT(diff("narrow old").err,
              HasSubstr("narrow was made with the filter \"rank 0\", but old with no filter"));
  EXPECT_EQ(diff("narrow old --rank 0").status, 0);
  EXPECT_THAT(diff("newer old").err, HasSubstr("its schema is 2, but this release reads 1"));
}

TEST_F(Diff, markdown_and_junit_keep_names_as_text) {
  write("<a|b>", 2000);
  const std::string markdown = diff("old '<a|b>' -f markdown").out;
  EXPECT_THAT(markdown, HasSubstr("- new: \\<a\\|b\\>\n"));
  EXPECT_THAT(markdown,
              HasSubstr("| function MPI_Send p2p | bytes sent | 1,000 | 2,000 | 1,000 | +100.0% | FAIL |"));
  EXPECT_THAT(diff("old '<a|b>' -f junit").out,
              HasSubstr(R"(name="MPI traffic of &#60;a|b&#62;" tests="7" failures="4" errors="0")"));
}

}  // namespace
}  // namespace mpitrace::test
