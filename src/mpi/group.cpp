#include "mpitrace/mpi/group.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "mpitrace/support/flat_map.h"
#include "support/text.h"

namespace mpitrace {
namespace {

void require_in_group(int64_t rank, Figure size) {
  if (rank >= 0 && rank < size.value_or(kMostRanks)) return;
  throw InvalidArgument(
      fmt::format("rank {} is listed, but the group has {} ranks", rank, figure_text(size)));
}

[[noreturn]] void throw_repeated(int64_t rank) {
  throw InvalidArgument(fmt::format("rank {} is listed twice", rank));
}

}  // namespace

Group Group::world(Figure size) {
  Group group;
  group.size_ = size;
  group.stride_ = 1;
  return group;
}

Group Group::of(std::span<const int32_t> world_ranks) {
  std::vector<Member> members;
  members.reserve(world_ranks.size());
  for (const int32_t world_rank : world_ranks)
    members.push_back({static_cast<int32_t>(members.size()), world_rank});
  return partial(std::ssize(world_ranks), std::move(members));
}

Group Group::partial(Figure size, std::vector<Member> members) {
  Group group;
  group.size_ = size;
  for (Member& member : members) {
    if (size == 1) member.group_rank = 0;
    if (member.group_rank >= 0 && member.group_rank < size.value_or(kMostRanks))
      group.placed_.push_back(member);
  }
  std::ranges::sort(group.placed_, {}, &Member::group_rank);
  const bool clash =
      std::ranges::adjacent_find(group.placed_, {}, &Member::group_rank) != group.placed_.end();
  if (clash) group.placed_.clear();
  for (Member& member : members) {
    if (clash || member.group_rank < 0 || member.group_rank >= size.value_or(kMostRanks))
      member.group_rank = kUnplaced;
  }
  std::ranges::sort(members, {}, &Member::world_rank);
  if (const auto twice = std::ranges::adjacent_find(members, {}, &Member::world_rank);
      twice != members.end()) {
    throw_repeated(twice->world_rank);
  }
  group.listed_ = std::move(members);
  if (!group.complete() || size == 0) return group;

  const std::vector<Member>& placed = group.placed_;
  const int64_t stride = size == 1 ? 1 : placed[1].world_rank - placed[0].world_rank;
  const auto uneven = [&](Member a, Member b) { return b.world_rank - a.world_rank != stride; };
  if (std::ranges::adjacent_find(placed, uneven) != placed.end()) return group;
  Group spaced = world(size);
  spaced.first_ = placed[0].world_rank;
  spaced.stride_ = stride;
  return spaced;
}

Figure Group::listed_world_rank(int64_t group_rank) const {
  if (complete()) return placed_[group_rank].world_rank;
  const auto member = std::ranges::lower_bound(placed_, group_rank, {}, &Member::group_rank);
  return member != placed_.end() && member->group_rank == group_rank ? member->world_rank : Figure::unknown();
}

const Group::Member* Group::find_listed(int64_t world_rank) const {
  const auto member = std::ranges::lower_bound(listed_, world_rank, {}, &Member::world_rank);
  return member != listed_.end() && member->world_rank == world_rank ? &*member : nullptr;
}

Figure Group::group_rank(int64_t world_rank) const {
  if (stride_ != 0) {
    const int64_t rank = (world_rank - first_) / stride_;
    const bool member =
        first_ + rank * stride_ == world_rank && rank >= 0 && rank < size_.value_or(kMostRanks);
    return member ? rank : Figure();
  }
  const Member* member = find_listed(world_rank);
  if (member == nullptr) return size_ == std::ssize(listed_) ? Figure() : Figure::unknown();
  return member->group_rank == kUnplaced ? Figure::unknown() : member->group_rank;
}

bool Group::has(int64_t world_rank) const {
  return stride_ != 0 ? group_rank(world_rank).known() : find_listed(world_rank) != nullptr;
}

std::vector<Group::Member> Group::members() const {
  if (stride_ == 0) return complete() ? placed_ : listed_;
  std::vector<Member> members;
  members.reserve(size_.value_or(0));
  for (int32_t rank = 0; rank < size_.value_or(0); ++rank) {
    members.push_back({rank, static_cast<int32_t>(*world_rank(rank))});
  }
  return members;
}

std::vector<int64_t> Group::checked_in_order(std::span<const int64_t> group_ranks) const {
  std::vector<int64_t> sorted(group_ranks.begin(), group_ranks.end());
  for (const int64_t rank : sorted) require_in_group(rank, size_);
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) throw_repeated(*twice);
  return sorted;
}

Group Group::include(std::span<const int64_t> group_ranks) const {
  checked_in_order(group_ranks);
  std::vector<Member> members;
  for (int32_t position = 0; position < std::ssize(group_ranks); ++position) {
    const Figure member = world_rank(group_ranks[position]);
    if (member.known()) members.push_back({position, static_cast<int32_t>(*member)});
  }
  return partial(std::ssize(group_ranks), std::move(members));
}

Group Group::first(int64_t count) const {
  if (stride_ != 0 && count > 1) {
    require_in_group(count - 1, size_);
    Group front = *this;
    front.size_ = count;
    return front;
  }
  std::vector<int64_t> group_ranks(count);
  std::iota(group_ranks.begin(), group_ranks.end(), 0);
  return include(group_ranks);
}

Group Group::exclude(std::span<const int64_t> group_ranks) const {
  const std::vector<int64_t> dropped = checked_in_order(group_ranks);
  std::vector<Member> kept;
  for (const Member& member : members()) {
    const auto next = std::ranges::lower_bound(dropped, member.group_rank);
    if (member.group_rank == kUnplaced || (next != dropped.end() && *next == member.group_rank)) continue;
    kept.push_back({member.group_rank - static_cast<int32_t>(next - dropped.begin()), member.world_rank});
  }
  return partial(plus(size_, -std::ssize(dropped)), std::move(kept));
}

std::vector<int32_t> Group::world_ranks_where(const Group& other, bool in_other) const {
  std::vector<int32_t> ranks;
  for (const Member& member : members()) {
    if (other.has(member.world_rank) == in_other) ranks.push_back(member.world_rank);
  }
  return ranks;
}

Group Group::united_with(const Group& other) const {
  if (is_world()) return *this;
  if (!complete() || !other.complete()) return {};
  std::vector<int32_t> ranks = world_ranks_where(*this, true);
  for (const int32_t added : other.world_ranks_where(*this, false)) ranks.push_back(added);
  return of(ranks);
}

Group Group::intersected_with(const Group& other) const {
  return complete() && (other.complete() || other.is_world()) ? of(world_ranks_where(other, true)) : Group();
}

Group Group::without(const Group& other) const {
  return complete() && (other.complete() || other.is_world()) ? of(world_ranks_where(other, false)) : Group();
}

uint64_t Group::hash() const {
  uint64_t hash = mix_bits(*size_, join_keys(first_, stride_));
  for (const Member& member : listed_) hash = mix_bits(hash, join_keys(member.group_rank, member.world_rank));
  return hash;
}

std::vector<int64_t> expand_ranges(std::span<const int64_t> triples, Figure group_size) {
  std::vector<int64_t> ranks;
  for (size_t i = 0; i + 2 < triples.size(); i += 3) {
    const int64_t first = triples[i];
    const int64_t last = triples[i + 1];
    const int64_t stride = triples[i + 2];
    require_in_group(first, group_size);
    if (stride == 0 || (stride > 0 ? last < first : last > first)) {
      throw InvalidArgument(
          fmt::format("ranges[{}] can't get from {} to {} by {}", i / 3, first, last, stride));
    }
    const int64_t steps = checked_sub(last, first) / stride;
    require_in_group(first + steps * stride, group_size);
    if (std::ssize(ranks) + steps >= group_size.value_or(kMostRanks))
      throw InvalidArgument("the ranges overlap");
    for (int64_t step = 0; step <= steps; ++step) ranks.push_back(first + step * stride);
  }
  return ranks;
}

}  // namespace mpitrace
