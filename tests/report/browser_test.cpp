#include <unistd.h>

#include "support/harness.h"

namespace mpitrace::test {
namespace {

class Browser : public ::testing::Test {
 protected:
  void SetUp() override {
    if (MPITRACE_SANITIZED || shell("type chromium", scratch).status != 0)
      GTEST_SKIP() << "no chromium, or a sanitized build";
  }

  /// Opens the trace's page, and returns what the JavaScript `steps` return there.
  Json explore(const Path& trace, const std::string& steps) const {
    ReportOptions options;
    options.format = ReportFormat::kHtml;
    scratch.write("page.html", write_report_of(trace, options) + R"js(<script>
      const all = (selector) => [...document.querySelectorAll(selector)];
      const texts = (selector) => all(selector).map((element) => element.textContent);
      const hover = (element) => {
        element.dispatchEvent(new PointerEvent("pointermove", { bubbles: true }));
        return texts("#tip:not([hidden])")[0];
  };
      document.documentElement.textContent = JSON.stringify((() => {)js" +
                                   steps + "})());</script>");
    const Ran ran = shell(
        std::string(
            "timeout 100 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
            "--disable-background-networking --disable-component-update --user-data-dir=profile ") +
            (geteuid() == 0 ? "--no-sandbox" : "") + " --dump-dom page.html | sed 's/<[^>]*>//g'",
        scratch);
    return Json::accept(ran.out) ? Json::parse(ran.out) : Json(ran.err + ran.out.substr(0, 500));
  }

  Scratch scratch;
};

TEST_F(Browser, charts_show_exact_values_and_tables_sort) {
  const Json seen = explore(sample("lammps-melt"), R"(
    const allCells = all("#heat-map [data-tip]").length;
    all("#heat-map input[value=p2p]")[0].click();
    all("#by_call th button")[2].click();
    return { allCells, p2pCells: all("#heat-map [data-tip]").length, tip: hover(all("#heat-map [data-tip]")[0]),
             axes: texts("#heat-map .axis-title"), charts: texts("#charts h2"), mostCalled: texts("#by_call td")[0] };)");
  EXPECT_EQ(mismatch({{"allCells", 9},
                      {"p2pCells", 8},
                      {"tip", "rank 0 to rank 1\n145,164 bytes in 16 messages"},
                      {"axes", {"receiver", "sender"}},
                      {"charts", {"Who sends to whom", "Sizes", "Bytes over time"}},
                      {"mostCalled", "MPI_Allreduce"}},
                     seen),
            "");
}

TEST_F(Browser, a_darray_shows_who_owns_each_block) {
  EXPECT_EQ(explore(sample("darray-exchange.json"),
                    R"(return all("#darray-0 [data-tip]").map(hover).slice(2, 5);)"),
            Json({"rank 0 owns [0-4][4-5]", "rank 1 owns [0-4][6-6]", "rank 2 owns [5-9][0-1]"}));
}

TEST_F(Browser, a_large_world_is_binned_and_a_label_stays_text) {
  const Path trace = scratch.write("t.jsonl", trace_from(R"({"world_size": 1000}
    999 Type_dup oldtype=MPI_INT newtype="</script><img>"
    999 Type_commit datatype="</script><img>"
    999 Send count=1 datatype="</script><img>" dest=9 tag=0)"));
  EXPECT_EQ(explore(trace, R"(return [hover(all("#heat-map [data-tip]")[0]), all("img").length,
                                      texts("#by_datatype td")[0] === "<" + "/script><img>"];)"),
            Json({"ranks 992-999 to ranks 8-15\n4 bytes in 1 message", 0, true}));
}

}  // namespace
}  // namespace mpitrace::test
