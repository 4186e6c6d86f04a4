#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mpitrace/support/figure.h"

namespace mpitrace {

/// The most ranks that a world, and so any group, may have.
constexpr int64_t kMostRanks = int64_t{1} << 24;

/// An ordered set of processes, as far as a trace reveals it.
class Group {
 public:
  static constexpr int32_t kUnplaced = -1;

  struct Member {
    int32_t group_rank = kUnplaced;
    int32_t world_rank = 0;
    bool operator==(const Member&) const = default;
  };

  /// A group of which nothing is known.
  Group() = default;
  static Group world(Figure size);
  /// Throws InvalidArgument if a rank is listed twice.
  static Group of(std::span<const int32_t> world_ranks);
  /// A group that has these members and perhaps more.
  static Group partial(Figure size, std::vector<Member> members);

  Figure size() const { return size_; }
  /// Whether the size, every member and their order are known.
  bool complete() const {
    return size_.known() && (stride_ != 0 || placed_.size() == static_cast<size_t>(*size_));
  }
  bool is_world() const { return stride_ == 1 && first_ == 0 && !size_.known(); }

  /// Unknown where the member at `group_rank`, which must be in range, is.
  Figure world_rank(int64_t group_rank) const {
    return stride_ != 0 ? first_ + group_rank * stride_ : listed_world_rank(group_rank);
  }
  /// Not applicable for a process that is known not to be a member.
  Figure group_rank(int64_t world_rank) const;
  /// Whether the process is known to be a member, placed or not.
  bool has(int64_t world_rank) const;

  /// The known members. A world of unknown size has none listed.
  std::vector<Member> members() const;

  // These throw InvalidArgument for a rank that is out of range or repeated.
  Group include(std::span<const int64_t> group_ranks) const;
  Group exclude(std::span<const int64_t> group_ranks) const;
  Group first(int64_t count) const;

  Group united_with(const Group& other) const;
  Group intersected_with(const Group& other) const;
  Group without(const Group& other) const;

  uint64_t hash() const;
  bool operator==(const Group&) const = default;

 private:
  Figure listed_world_rank(int64_t group_rank) const;
  const Member* find_listed(int64_t world_rank) const;
  std::vector<int64_t> checked_in_order(std::span<const int64_t> group_ranks) const;
  std::vector<int32_t> world_ranks_where(const Group& other, bool in_other) const;

  Figure size_ = Figure::unknown();
  // Evenly spaced members need no list. The stride is 0 for any others.
  int64_t first_ = 0;
  int64_t stride_ = 0;
  std::vector<Member> placed_;  // by group rank
  std::vector<Member> listed_;  // by world rank
};

/// The ranks that the (first, last, stride) triples of MPI_Group_range_incl stand for.
std::vector<int64_t> expand_ranges(std::span<const int64_t> triples, Figure group_size);

}  // namespace mpitrace
