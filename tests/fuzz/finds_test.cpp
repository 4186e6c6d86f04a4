#include "support/harness.h"

namespace mpitrace::test {
namespace {

TEST(FuzzFinds, each_gets_a_whole_report_or_a_refusal) {
  int finds = 0;
  for (const auto& find :
       std::filesystem::directory_iterator(Path(MPITRACE_SOURCE_DIR) / "tests/fuzz/finds")) {
    const std::string file = " '" + find.path().string() + "'";
    for (const std::string& arguments :
         {file + " -f json", file + " -f html", "convert" + file, "diff" + file + file}) {
      const Ran ran = shell("ulimit -t 20; mpitrace-size " + arguments, Scratch());
      EXPECT_THAT(ran.status, ::testing::AnyOf(0, 2, 3)) << arguments << "\n" << ran.err;
      EXPECT_EQ(ran.out.empty(), ran.status == 2) << arguments;
      EXPECT_THAT(ran.err,
                  ::testing::Not(::testing::ContainsRegex("Sanitizer|runtime error|out of memory|std::")));
    }
    ++finds;
  }
  EXPECT_GT(finds, 0);
}

}  // namespace
}  // namespace mpitrace::test
