#pragma once

#include <array>
#include <functional>
#include <span>
#include <string_view>

#include "mpitrace/report/diff.h"
#include "mpitrace/report/table.h"

namespace mpitrace {

/// A table of the summary that is the same in every run of a program.
struct ComparedTable {
  std::string_view key;
  std::string_view name;                    ///< in a comparison
  std::array<std::string_view, 2> numbers;  ///< the columns that tell its rows apart: numbers,
  std::array<std::string_view, 2> words;    ///< and others
  std::array<std::string_view, std::tuple_size_v<Snapshot::Figures>> figures;
};

constexpr decltype(ComparedTable::figures) kTrafficFigures = {"send_bytes", "recv_bytes", "messages", "calls",
                                                              "unknown_calls"};

inline constexpr ComparedTable kComparedTables[] = {
    {"", "world", {}, {}, {"world_size"}},  // one row, of the report's own members
    {"by_kind", "kind", {}, {"kind"}, kTrafficFigures},
    {"by_call", "function", {}, {"call", "kind"}, kTrafficFigures},
    {"by_rank", "rank", {"rank"}, {}, kTrafficFigures},
    {"matrix", "pair", {"src", "dst"}, {}, {"bytes", "messages"}},
    {"grids", "grid", {}, {"call", "dims"}, {"calls"}},
};

/// `cell_of` gives the row's cell in a column. Throws an Error if one is missing or of the wrong type.
void add_row(Snapshot& snapshot, const ComparedTable& table,
             const std::function<Cell(std::string_view)>& cell_of);

}  // namespace mpitrace
