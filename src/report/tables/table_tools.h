#pragma once

#include "mpitrace/report/table.h"

namespace mpitrace {

using Columns = std::vector<std::string_view>;

Table table_from(std::string_view key, std::string_view title, Columns columns, std::vector<Row> rows);
Cell text_or_empty(std::string_view text);

/// Adds the columns of a Traffic, or its cells.
Columns with_traffic(Columns columns);
Row with_traffic(Row row, const Traffic& traffic);

/// The `most_rows` rows with the most bytes, and one more that sums the others. `table` must outlive it.
Table heaviest_rows(const Table& table, size_t most_rows);
/// Leaves out the counts that are 0 in every row, such as the messages of collectives.
Table without_idle_columns(const Table& table);

}  // namespace mpitrace
