#include "report/text/text_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/entries/entry_formats.h"
#include "report/tables/cells.h"
#include "report/tables/table_tools.h"
#include "report/tables/table_writers.h"
#include "report/text/palette.h"
#include "report/text/phrases.h"
#include "support/text.h"

namespace mpitrace {
namespace {

/// Ranks with the same figures share a row.
Table folded_ranks(const Summary& summary) {
  std::map<Traffic, std::vector<int32_t>> alike;
  for (const RankTraffic& rank : summary.by_rank) alike[sum_of(rank.by_kind)].push_back(rank.rank);
  std::vector<std::pair<Traffic, std::vector<int32_t>>> classes(alike.begin(), alike.end());
  std::ranges::sort(classes, [](const auto& a, const auto& b) {
    return std::pair(b.first.both_ways(), a.second[0]) < std::pair(a.first.both_ways(), b.second[0]);
  });
  const size_t size = classes.size();
  return {"by_rank", "Heaviest ranks, each", with_traffic({"ranks"}), size,
          [kept = std::move(classes)](size_t position) {
            constexpr size_t kMostRuns = 4;
            return with_traffic({fold_ranks(kept[position].second, kMostRuns)}, kept[position].first);
          }};
}

/// Three buckets of the histogram, or one if there are few, make a row with a bar.
Table size_bars(const Summary& summary, Kind kind) {
  const auto& buckets = summary.histogram[static_cast<size_t>(kind)];
  constexpr int64_t kMostBars = 8;
  const size_t width =
      std::ranges::count_if(buckets, [](const SizeBucket& bucket) { return bucket.count > 0; }) > kMostBars
          ? 3
          : 1;
  std::map<size_t, SizeBucket> joined;  // by its last bucket
  int64_t most = 1;
  for (size_t bits = 0; bits < buckets.size(); ++bits) {
    if (buckets[bits].count == 0) continue;
    SizeBucket& row = joined[(bits + width - 1) / width * width];
    row.send_bytes += buckets[bits].send_bytes;
    most = std::max(most, row.count += buckets[bits].count);
  }
  std::vector<Row> rows;
  for (const auto& [bits, bucket] : joined) {
    constexpr int64_t kLongestBar = 30;
    const std::string range = bits == 0 ? "empty"
                                        : rounded_bytes(int64_t{1} << (bits - width)) + " up to " +
                                              rounded_bytes(bits < 63 ? int64_t{1} << bits : INT64_MAX);
    rows.push_back({range, Figure(bucket.count), bucket.send_bytes.figure(),
                    std::string((bucket.count * kLongestBar - 1) / most + 1, '#')});
  }
  return table_from("histogram", "", {"size", "count", "send_bytes", ""}, std::move(rows));
}

class TextReport {
 public:
  TextReport(const Summary& summary, const TextStyle& style, Output& out)
      : summary_(summary), most_rows_(style.most_rows), palette_(style.colour), out_(out) {}

  void write_traffic() {
    out_ << palette_.bold(headline(summary_)) << '\n';
    for (const std::string& caveat : caveats(summary_)) out_ << palette_.yellow(caveat) << '\n';
    write_table(without_idle_columns(table_of(summary_, "by_kind")));
    for (const std::string_view key : {"by_call", "by_datatype", "by_comm", "by_file"})
      write_heaviest(table_of(summary_, key));
    if (sum_of(summary_.totals).calls == 0) return;
    write_first(folded_ranks(summary_));
    write_pairs();
    write_heaviest(table_of(summary_, "by_site"));
    write_table(table_of(summary_, "imbalance"));
    write_sizes();
  }

  void write_types() {
    const Table types = table_of(summary_, "types");
    if (types.size > 0) write_title(types.title);
    for (size_t position = 0; position < std::min(types.size, most_rows_); ++position) {
      const TypeUse& use = summary_.types[position];
      out_ << "  " << (use.name != use.recipe ? printable(shorten(use.name, 72)) + " = " : "")
           << printable(use.recipe) << "\n    bytes: " << readable(types.row(position).back()) << '\n';
    }
    write_remainder(types.size);
  }

  void write_grids() {
    const auto row_of = [this](size_t position) {
      const GridUse& use = summary_.grids[position];
      const std::string verdict = verdict_on(use);
      return Row{std::string(use.call), use.grid.nodes, use.grid.dims, text_or_empty(use.grid.source),
                 verdict};
    };
    write_first({"grids",
                 "Process grids",
                 {"call", "ranks", "grid", "from", "verdict"},
                 summary_.grids.size(),
                 row_of});
  }

  void write_calls(const std::function<void(const TextSink&)>& list_calls) {
    write_title("Calls");
    out_ << palette_.faint(text_heading()) << '\n';
    list_calls(out_.flushed_sink());
  }

  void write_diagnostics() {
    if (!summary_.diagnostics.empty()) write_title("Diagnostics");
    for (const Diagnostic& diagnostic : summary_.diagnostics) {
      const std::string_view severity = name_of(diagnostic.severity);
      out_ << "  "
           << (diagnostic.severity == Severity::kError     ? palette_.red(severity)
               : diagnostic.severity == Severity::kWarning ? palette_.yellow(severity)
                                                           : std::string(severity))
           << ": " << printable(diagnostic.text()) << '\n';
    }
  }

 private:
  void write_title(std::string_view title) { out_ << '\n' << palette_.bold(title) << '\n'; }

  void write_remainder(size_t size) {
    if (size > most_rows_)
      out_ << "  (" << grouped_digits(static_cast<int64_t>(size - most_rows_)) << " more)\n";
  }

  void write_table(const Table& table) {
    if (table.size == 0) return;
    write_title(table.title);
    write_columns(table, out_, palette_.heading_style());
  }

  void write_heaviest(const Table& table) {
    write_table(without_idle_columns(heaviest_rows(table, most_rows_)));
  }

  void write_first(Table table) {
    const size_t size = std::exchange(table.size, std::min(table.size, most_rows_));
    write_table(without_idle_columns(table));
    write_remainder(size);
  }

  void write_pairs() {
    const Matrix& matrix = summary_.matrix();
    std::string title =
        summary_.all_traffic ? "Heaviest pairs, in all traffic" : "Heaviest pairs, point to point";
    if (matrix.ranks_per_bin > 1) title += fmt::format(", in bins of {} ranks", matrix.ranks_per_bin);
    Table pairs = table_of(summary_, "matrix");
    pairs.title = title;
    write_heaviest(pairs);
    const auto sent = [&](Kind kind) { return summary_.totals[static_cast<size_t>(kind)].send_bytes; };
    const bool misses_most =
        !summary_.all_traffic && (sent(Kind::kCollective) += sent(Kind::kRma)) > sent(Kind::kP2p);
    const bool has_rest = matrix.unattributed_bytes != Total();
    if (pairs.size == 0 && (misses_most || has_rest)) write_title(title);
    if (has_rest)
      out_ << "  " << readable(matrix.unattributed_bytes.figure())
           << " bytes belong to no known pair, as in a reduction\n";
    if (misses_most)
      out_ << "  most bytes move in collectives or one-sided calls; --matrix all counts those too\n";
  }

  /// Of messages, and of the kind that sends the most.
  void write_sizes() {
    const auto kind = static_cast<Kind>(std::ranges::max_element(summary_.totals, {}, &Traffic::send_bytes) -
                                        summary_.totals.begin());
    for (const Kind shown : kKinds) {
      if (shown != kind && shown != Kind::kP2p) continue;
      const std::string title =
          shown == Kind::kP2p ? "Message sizes" : fmt::format("Sizes of {} calls", name_of(shown));
      Table bars = size_bars(summary_, shown);
      bars.title = title;
      write_table(bars);
    }
  }

  const Summary& summary_;
  size_t most_rows_;
  Palette palette_;
  Output& out_;
};

}  // namespace

void write_text_report(const Summary& summary, const TextStyle& style,
                       const std::function<void(const TextSink&)>& list_calls, Output& out) {
  TextReport report(summary, style, out);
  report.write_traffic();
  report.write_types();
  report.write_grids();
  if (list_calls) report.write_calls(list_calls);
  report.write_diagnostics();
}

}  // namespace mpitrace
