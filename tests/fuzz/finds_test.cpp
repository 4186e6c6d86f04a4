#include "support/harness.h"

namespace mpitrace::test {
namespace {

TEST(FuzzFinds, each_gets_a_whole_report_or_a_refusal) {
  int finds = 0;
  for (const auto& find : std::filesystem::directory_iterator(source_file("tests/fuzz/finds"))) {
    SCOPED_TRACE(find.path());
    const Scratch scratch;
    std::filesystem::copy_file(find.path(), scratch / "find");
    for (const std::string arguments : {"find -f json", "find -f html", "convert find", "diff find find"}) {
      const Ran ran = shell("ulimit -t 5; mpitrace-size " + arguments, scratch);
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
