#include "report/html/chart_data.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "report/tables/cells.h"
#include "report/tables/table_writers.h"
#include "support/text.h"

namespace mpitrace {
namespace {

using Json = nlohmann::json;

constexpr int64_t kMostBins = 128;
constexpr size_t kMostDarrays = 8;
constexpr size_t kMostBlocks = 48;

Json heat_map(const Matrix& matrix, int64_t ranks) {
  for (const Pair& pair : matrix.pairs) ranks = std::max<int64_t>(ranks, std::max(pair.src, pair.dst) + 1);
  // A whole number of the matrix's own bins.
  const int64_t per_bin = ((ranks - 1) / matrix.ranks_per_bin / kMostBins + 1) * matrix.ranks_per_bin;
  std::map<std::pair<int64_t, int64_t>, std::pair<int64_t, Total>> bins;
  for (const Pair& pair : matrix.pairs) {
    auto& [messages, bytes] = bins[{pair.src / per_bin, pair.dst / per_bin}];
    messages += pair.messages;
    bytes += pair.bytes;
  }
  Json cells = Json::array();
  for (const auto& [bin, sums] : bins)
    cells.push_back({bin.first, bin.second, sums.first, figure_text(sums.second.figure())});
  return {{"ranks", ranks},
          {"ranksPerBin", per_bin},
          {"cells", std::move(cells)},
          {"unattributed", figure_text(matrix.unattributed_bytes.figure())}};
}

Json records_of(const Table& table) {
  Json records = Json::array();
  for (size_t position = 0; position < table.size; ++position) {
    const Row row = table.row(position);
    Json& record = records.emplace_back();
    for (size_t column = 0; column < row.size(); ++column) {
      std::string text = readable(row[column]);
      std::erase(text, ',');
      record[std::string(table.columns[column])] = text;
    }
  }
  return records;
}

/// The first blocks along a dimension, each with its length and the coordinate of its owner.
Json blocks_along(const Darray& darray, size_t dimension) {
  const DarrayDimension& along = darray.dimensions()[dimension];
  const int64_t length = darray.block_length(dimension).value_or(along.gsize);
  Json blocks = Json::array();
  for (int64_t rest = along.gsize; rest > 0 && blocks.size() < kMostBlocks; rest -= length) {
    blocks.push_back({std::min(length, rest), static_cast<int64_t>(blocks.size()) % along.psize});
  }
  return {{"elements", along.gsize}, {"processes", along.psize}, {"blocks", std::move(blocks)}};
}

Json darrays_of(const Summary& summary) {
  Json darrays = Json::array();
  for (const TypeUse& use : summary.types) {
    if (!use.darray || use.darray->dimensions().size() > 2 || darrays.size() == kMostDarrays) continue;
    Json& darray = darrays.emplace_back();
    darray["title"] =
        printable(use.name == use.recipe ? use.recipe : shorten(use.name, 72) + " = " + use.recipe);
    for (size_t i = 0; i < use.darray->dimensions().size(); ++i)
      darray["dimensions"].push_back(blocks_along(*use.darray, i));
  }
  return darrays;
}

}  // namespace

std::string chart_data(const Summary& summary) {
  const int64_t ranks = summary.world_size.value_or(summary.ranks.empty() ? 1 : summary.ranks.back() + 1);
  const Json data = {{"p2p", heat_map(summary.point_to_point, ranks)},
                     {"all", heat_map(summary.matrix(), ranks)},
                     {"histogram", records_of(table_of(summary, "histogram"))},
                     {"timeline", records_of(table_of(summary, "timeline"))},
                     {"darrays", darrays_of(summary)}};
  std::string safe;
  for (const char letter : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    letter == '<' ? safe += "\\u003c" : safe += letter;
  }
  return safe;
}

}  // namespace mpitrace
