#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/diff/compared_tables.h"
#include "support/text.h"

namespace mpitrace {
namespace {

using SnapshotRow = std::pair<Snapshot::Subject, Snapshot::Figures>;

void require_like_reports(const Snapshot& before, const Snapshot& after) {
  const auto name = [](const std::string& filter) {
    return filter.empty() ? "no filter" : "the filter \"" + filter + "\"";
  };
  if (before.filter != after.filter) {
    throw Error(fmt::format("{} was made with {}, but {} with {}; give diff the same filter options",
                            before.source, name(before.filter), after.source, name(after.filter)));
  }
  if (before.covers_all_traffic != after.covers_all_traffic) {
    throw Error(fmt::format("only {} was made with --matrix all; use it for both or for neither",
                            (before.covers_all_traffic ? before : after).source));
  }
}

bool exceeds(Figure before, Figure after, const DiffOptions& options) {
  if (!before.known() || !after.known()) return true;
  if (options.growth_only && *after < *before) return false;
  // A long double holds any 64-bit count exactly. The margin is for a percentage such as 0.1, which it can't.
  constexpr long double kMargin = 1 + 1e-15L;
  return static_cast<long double>(std::abs(*after - *before)) * 100 >
         options.tolerance_percent * kMargin * *before;
}

std::string name_of(const Snapshot::Subject& subject) {
  const ComparedTable& table = kComparedTables[subject.table];
  const auto count =
      std::ranges::count_if(table.numbers, [](std::string_view column) { return !column.empty(); });
  return fmt::format("{}{}", fmt::join(std::span(subject.numbers).first(count), " -> "), subject.name);
}

/// Sums the rows of `subject` at the front of `rows`, and takes them off.
Snapshot::Figures take_figures(std::span<const SnapshotRow>& rows, const Snapshot::Subject& subject) {
  Snapshot::Figures sums;
  sums.fill(0);
  for (; !rows.empty() && rows.front().first == subject; rows = rows.subspan(1)) {
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = plus(sums[i], rows.front().second[i]);
  }
  return sums;
}

}  // namespace

Comparison::Verdict Comparison::verdict() const {
  if (!incomplete.empty()) return Verdict::kIncomplete;
  return std::ranges::any_of(changes, &Change::exceeds) ? Verdict::kFail : Verdict::kPass;
}

Comparison compare(Snapshot before, Snapshot after, const DiffOptions& options) {
  require_like_reports(before, after);
  Comparison comparison{before.source, after.source, options, {}, {}};
  for (Snapshot* side : {&before, &after}) {
    std::ranges::sort(side->rows, {}, &SnapshotRow::first);
    if (!side->complete)
      comparison.incomplete.push_back(side->source + " is incomplete" +
                                      (side->first_error.empty() ? "" : ": " + side->first_error));
  }
  std::span<const SnapshotRow> old_rows = before.rows;
  std::span<const SnapshotRow> new_rows = after.rows;
  while (!old_rows.empty() || !new_rows.empty()) {
    const bool old_is_next =
        new_rows.empty() || (!old_rows.empty() && old_rows.front().first < new_rows.front().first);
    const Snapshot::Subject& subject = (old_is_next ? old_rows : new_rows).front().first;
    const Snapshot::Figures old_figures = take_figures(old_rows, subject);
    const Snapshot::Figures new_figures = take_figures(new_rows, subject);
    const ComparedTable& table = kComparedTables[subject.table];
    for (size_t i = 0; i < old_figures.size(); ++i) {
      if (old_figures[i] == new_figures[i]) continue;
      comparison.changes.push_back({table.name, name_of(subject), table.figures[i], old_figures[i],
                                    new_figures[i], exceeds(old_figures[i], new_figures[i], options)});
    }
  }
  std::ranges::stable_sort(comparison.changes, std::greater<>(), [](const Change& change) {
    return std::abs(change.difference().value_or(INT64_MAX));
  });
  return comparison;
}

}  // namespace mpitrace
