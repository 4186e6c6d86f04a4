#include "report/summary/pair_tally.h"

#include <algorithm>
#include <map>

namespace mpitrace {
namespace {

void sort_pairs(std::vector<Pair>& pairs) {
  std::ranges::sort(pairs, {}, [](const Pair& pair) { return join_keys(pair.src, pair.dst); });
}

}  // namespace

void RankPairs::add_other(const Transfer& operation) {
  if (operation.kind == Kind::kRma) {
    for (const auto& [flows, bytes] :
         {std::pair(&to_, operation.send_bytes), std::pair(&from_, operation.recv_bytes)}) {
      if (bytes == 0) continue;
      if (operation.target.known()) {
        (*flows)[*operation.target] += {1, Total(bytes)};
      } else {
        unattributed_ += Total(bytes.value_or(0));
      }
    }
    return;
  }
  int64_t rest = operation.recv_bytes.value_or(0);
  for (const Inflow& inflow : operation.inflows) {
    (inflow.each_of != nullptr ? from_each_of_[inflow.each_of] : from_[inflow.source]) +=
        {1, Total(inflow.bytes)};
    rest -= inflow.bytes * (inflow.each_of != nullptr ? *inflow.each_of->size() : 1);
  }
  unattributed_ += Total(rest);
}

PairTally::PairTally(size_t rank_count, int64_t world_size, bool all_traffic)
    : all_traffic_(all_traffic),
      ranks_per_bin_((std::max<int64_t>(world_size, 1) - 1) / Matrix::kMostBins + 1),
      messages_by_slot_(rank_count) {}

void PairTally::take(size_t slot, int32_t rank, const RankPairs& pairs) {
  std::vector<Pair>& sent = messages_by_slot_[slot];
  sent.reserve(pairs.messages_to_.size());
  pairs.messages_to_.for_each([&](uint64_t dest, const Flow& flow) {
    sent.push_back({rank, static_cast<int32_t>(dest), flow.messages, flow.bytes});
  });
  sort_pairs(sent);

  const std::lock_guard lock(mutex_);
  undelivered_ += pairs.undelivered_;
  if (!all_traffic_) return;
  unattributed_ += pairs.unattributed_;
  const int64_t own_bin = bin_of(rank);
  const auto add_outflow = [&](int64_t dest, const Flow& flow) {
    between_bins_[join_keys(own_bin, bin_of(dest))] += flow;
  };
  pairs.messages_to_.for_each(add_outflow);
  pairs.to_.for_each(add_outflow);
  pairs.from_.for_each(
      [&](int64_t source, const Flow& flow) { between_bins_[join_keys(bin_of(source), own_bin)] += flow; });
  pairs.from_each_of_.for_each(
      [&](const Group* group, const Flow& flow) { from_each_of_by_bin_[group][own_bin] += flow; });
}

void PairTally::spread_groups() {
  from_each_of_by_bin_.for_each([&](const Group* group, const FlatMap<Flow>& by_bin) {
    std::map<int64_t, int64_t> members_in_bin;
    for (const Group::Member& member : group->members()) ++members_in_bin[bin_of(member.world_rank)];
    by_bin.for_each([&](int64_t dest_bin, const Flow& flow) {
      for (const auto& [bin, members] : members_in_bin) {
        between_bins_[join_keys(bin, dest_bin)] += {flow.messages * members, flow.bytes.times(members)};
      }
    });
  });
}

void PairTally::finish(Summary& summary) {
  Matrix& messages = summary.point_to_point;
  messages.unattributed_bytes = undelivered_;
  size_t count = 0;
  for (const std::vector<Pair>& sent : messages_by_slot_) count += sent.size();
  messages.pairs.reserve(count);
  for (std::vector<Pair>& sent : messages_by_slot_) {
    messages.pairs.insert(messages.pairs.end(), sent.begin(), sent.end());
    sent = std::vector<Pair>();
  }
  if (!all_traffic_) return;

  spread_groups();
  Matrix& all = summary.all_traffic.emplace(Matrix{{}, ranks_per_bin_, unattributed_ += undelivered_});
  between_bins_.for_each([&](uint64_t bins, const Flow& flow) {
    all.pairs.push_back(
        {static_cast<int32_t>(bins >> 32), static_cast<int32_t>(bins), flow.messages, flow.bytes});
  });
  sort_pairs(all.pairs);
}

}  // namespace mpitrace
