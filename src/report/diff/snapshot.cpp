#include <fmt/format.h>

#include <algorithm>

#include "report/diff/compared_tables.h"
#include "report/diff/saved_report.h"
#include "report/tables/cells.h"
#include "trace/formats.h"

namespace mpitrace {
namespace {

void add_summary(const Summary& summary, Snapshot& snapshot) {
  snapshot.complete = summary.complete;
  snapshot.covers_all_traffic = summary.all_traffic.has_value();
  snapshot.filter = summary.filter;
  for (const Diagnostic& diagnostic : summary.diagnostics) {
    if (diagnostic.severity == Severity::kError && snapshot.first_error.empty())
      snapshot.first_error = diagnostic.message;
  }
  add_row(snapshot, kComparedTables[0], [&](std::string_view /*column*/) { return summary.world_size; });
  for (const ComparedTable& compared : std::span(kComparedTables).subspan(1)) {
    const Table table = table_of(summary, compared.key);
    for (size_t position = 0; position < table.size; ++position) {
      const Row row = table.row(position);
      add_row(snapshot, compared, [&](std::string_view column) {
        return row[std::ranges::find(table.columns, column) - table.columns.begin()];
      });
    }
  }
}

}  // namespace

void add_row(Snapshot& snapshot, const ComparedTable& table,
             const std::function<Cell(std::string_view)>& cell_of) {
  const auto given = [&](std::string_view column, bool is_count) {
    Cell cell = cell_of(column);
    const auto* figure = std::get_if<Figure>(&cell);
    if (is_empty(cell) || (is_count && (figure == nullptr || figure->value_or(0) < 0))) {
      throw Error(fmt::format("{} has no valid \"{}\"",
                              table.key.empty() ? "it" : fmt::format("a row of \"{}\"", table.key), column));
    }
    return cell;
  };
  auto& [subject, figures] = snapshot.rows.emplace_back();
  subject.table = static_cast<uint8_t>(&table - kComparedTables);
  for (size_t i = 0; i < table.numbers.size() && !table.numbers[i].empty(); ++i)
    subject.numbers[i] = *std::get<Figure>(given(table.numbers[i], true));
  for (size_t i = 0; i < table.words.size() && !table.words[i].empty(); ++i)
    subject.name += (i > 0 ? " " : "") + readable(given(table.words[i], false));
  for (size_t i = 0; i < figures.size(); ++i)
    figures[i] = table.figures[i].empty() ? 0 : std::get<Figure>(given(table.figures[i], true));
}

Snapshot take_snapshot(const std::string& path, const LoadOptions& load, const SummaryOptions& options) {
  Snapshot snapshot;
  snapshot.source = display_name(path);
  try {
    std::shared_ptr<Trace> trace = load_trace({&path, 1}, load);
    snapshot.files = files_of(*trace);
    Replay replay(std::move(trace), {options.all_traffic});
    add_summary(summarize(replay, options), snapshot);
  } catch (const IsSavedReport& saved) {
    snapshot.files = {path};
    read_saved_report(*saved.input, snapshot);
  }
  return snapshot;
}

}  // namespace mpitrace
