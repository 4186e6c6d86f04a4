#include "mpitrace/report/summary.h"

#include <algorithm>
#include <numeric>

#include "report/summary/pair_tally.h"
#include "report/summary/shape_tally.h"
#include "report/summary/traffic_tally.h"
#include "support/parallel.h"

namespace mpitrace {
namespace {

struct alignas(kCacheLine) Tallies {
  TrafficTally traffic;
  ShapeTally shapes = {};
  int64_t entries = 0;
};

/// Slices of 1, 2 or 5 times a power of ten, so that they start at round times.
Timeline empty_timeline(Figure earliest, Figure latest) {
  if (!earliest.known()) return {};
  constexpr uint64_t kMostSlices = 100;
  const uint64_t span = static_cast<uint64_t>(*latest) - static_cast<uint64_t>(*earliest);
  int64_t step = 1;
  for (int turn = 0; span / step >= kMostSlices - 1; ++turn) step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
  const int64_t start = *earliest - (*earliest % step + step) % step;
  return {start, step, std::vector<Traffic>((span + (*earliest - start)) / step + 1)};
}

class RankWalk {
 public:
  RankWalk(const SummaryOptions& options, Tallies& tallies)
      : filter_(options.filter.is_empty() ? nullptr : &options.filter),
        all_traffic_(options.all_traffic),
        tallies_(tallies) {}

  void add(const Entry& entry) {
    if (filter_ != nullptr && !filter_->admits(entry)) return;
    ++tallies_.entries;
    if (entry.details) tallies_.shapes.add(entry);
    // MPI_Startall counts once for each kind that it starts.
    unsigned kinds_counted = 0;
    unsigned kinds_unknown = 0;
    const auto is_first = [](unsigned& kinds, Kind kind) {
      const unsigned bit = 1U << static_cast<unsigned>(kind);
      return (std::exchange(kinds, kinds | bit) & bit) == 0 ? 1 : 0;
    };
    for (const Transfer& operation : entry.operations()) {
      if (filter_ != nullptr && !filter_->admits(operation)) continue;
      const bool known = operation.send_bytes.known() && operation.recv_bytes.known();
      const Traffic traffic{is_first(kinds_counted, operation.kind), operation.is_message ? 1 : 0,
                            known ? 0 : is_first(kinds_unknown, operation.kind),
                            Total(operation.send_bytes.value_or(0)), Total(operation.recv_bytes.value_or(0))};
      by_kind[static_cast<size_t>(operation.kind)] += traffic;
      tallies_.traffic.add(entry, operation, traffic);
      if (operation.is_message) pairs.add_message(operation);
      if (all_traffic_ && (operation.kind == Kind::kCollective || operation.kind == Kind::kRma))
        pairs.add_other(operation);
    }
  }

  TrafficByKind by_kind;
  RankPairs pairs;

 private:
  const Filter* filter_;
  bool all_traffic_;
  Tallies& tallies_;
};

void add_diagnostics(const Replay& replay, Summary& summary) {
  DiagnosticLog log = replay.diagnostics();
  const Traffic all = sum_of(summary.totals);
  if (!all.send_bytes.figure().known() || !all.recv_bytes.figure().known()) {
    log.add({Severity::kError, Code::kOverflow, "the sum of the calls' bytes overflows 64 bits"});
  }
  summary.complete = !log.has_errors();
  summary.diagnostics = replay.located(log);
}

}  // namespace

Traffic sum_of(const TrafficByKind& kinds) {
  Traffic sum;
  for (const Traffic& traffic : kinds) sum += traffic;
  return sum;
}

Summary summarize(Replay& replay, const SummaryOptions& options) {
  options.filter.check_against(replay);
  const std::span<const int32_t> ranks = replay.ranks();
  Summary summary;
  summary.world_size = replay.world_size();
  summary.implementation = replay.implementation();
  summary.ranks.assign(ranks.begin(), ranks.end());
  summary.filter = options.filter.description();
  summary.timeline = empty_timeline(replay.time_range().first, replay.time_range().second);
  summary.by_rank.resize(ranks.size());

  std::vector<Tallies> tallies(replay.threads(), Tallies{TrafficTally(summary.timeline)});
  PairTally pairs(ranks.size(), summary.world_size.value_or(ranks.empty() ? 1 : ranks.back() + 1),
                  options.all_traffic);
  replay.start_round("sizing");
  parallel_for(ranks.size(), replay.threads(), [&](size_t slot, unsigned worker) {
    RankWalk walk(options, tallies[worker]);
    RankEntries entries = replay.entries_of(ranks[slot], worker);
    for (Entry entry; entries.next(entry);) walk.add(entry);
    summary.by_rank[slot] = {ranks[slot], walk.by_kind};
    pairs.take(slot, ranks[slot], walk.pairs);
  });

  std::erase_if(summary.by_rank,
                [&](const RankTraffic& row) { return !options.filter.admits_rank(row.rank); });
  for (const RankTraffic& row : summary.by_rank) {
    for (size_t kind = 0; kind < kKindCount; ++kind) summary.totals[kind] += row.by_kind[kind];
  }
  std::vector<TrafficTally*> traffic;
  std::vector<ShapeTally*> shapes;
  for (Tallies& tally : tallies) {
    summary.entries += tally.entries;
    traffic.push_back(&tally.traffic);
    shapes.push_back(&tally.shapes);
  }
  TrafficTally::finish(traffic, summary);
  ShapeTally::finish(shapes, summary);
  pairs.finish(summary);
  add_diagnostics(replay, summary);
  return summary;
}

}  // namespace mpitrace
