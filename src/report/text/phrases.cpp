#include "report/text/phrases.h"

#include <fmt/format.h>

#include "report/tables/cells.h"
#include "support/text.h"

namespace mpitrace {

std::string headline(const Summary& summary) {
  const bool whole_world = summary.world_size == std::ssize(summary.ranks);
  const std::string ranks =
      whole_world ? counted(*summary.world_size, "rank")
                  : fmt::format("{} of {} ranks", summary.ranks.size(), figure_text(summary.world_size));
  const Traffic all = sum_of(summary.totals);
  return fmt::format("{}{}{}: {} sent and {} received in {} call{}", ranks,
                     summary.implementation != nullptr ? ", " : "",
                     summary.implementation != nullptr ? summary.implementation->name : "",
                     rounded_bytes(all.send_bytes.figure()), rounded_bytes(all.recv_bytes.figure()),
                     grouped_digits(all.calls), all.calls == 1 ? "" : "s");
}

std::vector<std::string> caveats(const Summary& summary) {
  std::vector<std::string> lines;
  if (!summary.complete) lines.emplace_back("This report is incomplete: see the errors under Diagnostics.");
  if (const int64_t unknown = sum_of(summary.totals).unknown_calls; unknown > 0) {
    lines.push_back(
        fmt::format("The sums leave out what the trace doesn't determine, in {}.", counted(unknown, "call")));
  }
  if (!summary.filter.empty()) {
    lines.push_back(fmt::format("{} match the filter: {}.",
                                summary.entries > 0 ? "Only calls that" : "No calls",
                                printable(summary.filter)));
  }
  return lines;
}

std::string verdict_on(const GridUse& use) {
  const ProcessGrid& grid = use.grid;
  if (!grid.balanced) return "";
  if (grid.source == "balanced") return "the balanced answer; --impl gives a library's own";
  if (!grid.lopsided) return "balanced";
  return fmt::format("{}; {} is balanced", grid.source.empty() ? "uneven" : "lopsided",
                     grid_text(*grid.balanced));
}

}  // namespace mpitrace
