#include "report/tables/table_tools.h"

#include <fmt/format.h>

#include <algorithm>
#include <queue>

#include "report/tables/cells.h"

namespace mpitrace {
namespace {

bool is_traffic(std::string_view column) {
  const Columns summed = with_traffic({"bytes"});
  return std::ranges::find(summed, column) != summed.end();
}

}  // namespace

Table table_from(std::string_view key, std::string_view title, Columns columns, std::vector<Row> rows) {
  const size_t size = rows.size();
  return {key, title, std::move(columns), size,
          [kept = std::move(rows)](size_t position) { return kept[position]; }};
}

Cell text_or_empty(std::string_view text) { return text.empty() ? Cell() : std::string(text); }

Columns with_traffic(Columns columns) {
  columns.insert(columns.end(), {"calls", "messages", "send_bytes", "recv_bytes", "unknown_calls"});
  return columns;
}

Row with_traffic(Row row, const Traffic& traffic) {
  row.insert(row.end(), {Figure(traffic.calls), Figure(traffic.messages), traffic.send_bytes.figure(),
                         traffic.recv_bytes.figure(), Figure(traffic.unknown_calls)});
  return row;
}

Table heaviest_rows(const Table& table, size_t most_rows) {
  std::vector<size_t> summed;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if (is_traffic(table.columns[column])) summed.push_back(column);
  }
  // A row that sums just one other saves no room.
  const size_t kept_count = table.size - 1 == most_rows ? table.size : most_rows;
  using Weighed =
      std::pair<Total, ptrdiff_t>;  // with the position negated, so that a tie keeps the earlier row
  std::priority_queue<Weighed, std::vector<Weighed>, std::greater<>> kept;
  std::vector<Total> rest(table.columns.size());
  const auto add_to_rest = [&](const Row& row) {
    for (const size_t column : summed) rest[column] += Total(std::get<Figure>(row[column]));
  };
  for (size_t position = 0; position < table.size; ++position) {
    const Row row = table.row(position);
    Weighed weighed(Total(), -static_cast<ptrdiff_t>(position));
    for (const size_t column : summed) {
      if (table.columns[column].ends_with("bytes")) weighed.first += Total(std::get<Figure>(row[column]));
    }
    if (kept.size() == kept_count && weighed < kept.top()) {
      add_to_rest(row);
      continue;
    }
    kept.push(weighed);
    if (kept.size() <= kept_count) continue;
    add_to_rest(table.row(-kept.top().second));
    kept.pop();
  }

  std::vector<Row> rows(kept.size());
  for (; !kept.empty(); kept.pop()) rows[kept.size() - 1] = table.row(-kept.top().second);
  if (table.size > rows.size()) {
    Row others(table.columns.size());
    others[0] = fmt::format("({} more)", grouped_digits(static_cast<int64_t>(table.size - rows.size())));
    for (const size_t column : summed) others[column] = rest[column].figure();
    rows.push_back(std::move(others));
  }
  return table_from(table.key, table.title, table.columns, std::move(rows));
}

Table without_idle_columns(const Table& table) {
  Columns columns;
  std::vector<Row> rows(table.size);
  std::vector<Row> whole_rows;
  for (size_t position = 0; position < table.size; ++position) whole_rows.push_back(table.row(position));
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const bool may_go = table.columns[column] == "messages" || table.columns[column] == "unknown_calls";
    if (may_go &&
        std::ranges::all_of(whole_rows, [&](const Row& row) { return std::get<Figure>(row[column]) == 0; }))
      continue;
    columns.push_back(table.columns[column]);
    for (size_t position = 0; position < table.size; ++position)
      rows[position].push_back(std::move(whole_rows[position][column]));
  }
  return table_from(table.key, table.title, std::move(columns), std::move(rows));
}

}  // namespace mpitrace
