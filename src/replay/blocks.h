#pragma once

#include "replay/type_registry.h"

namespace mpitrace {

/// One side of a collective: a block for each peer, all alike or listed in arrays.
class Blocks {
 public:
  enum class Side : uint8_t { kSend, kReceive };

  /// `peers` is how many blocks there are, if that is known.
  Blocks(RankContext& context, TypeRegistry& types, Side side, Figure peers);

  bool are_alike() const { return !listed_; }
  /// How many there are: as given, or else as an array shows.
  Figure number() const { return number_; }
  /// `position` may be unknown, and must be below number().
  Figure bytes_at(Figure position) const {
    if (!listed_) return bytes_;
    if (!counts_ || position.value_or(INT64_MAX) >= *number_) return Figure::unknown();
    const Figure count = context_.args.count((*counts_)[*position], counts_role_);
    return count == 0 ? count : times(count, types_role_ == Role::kNone ? bytes_ : size_at(*position));
  }
  Figure total() const;

  /// Says in `transfer` what was counted.
  void describe(Transfer& transfer) const;

 private:
  Figure size_at(int64_t position) const;

  RankContext& context_;
  TypeRegistry& types_;
  Role counts_role_;
  Role types_role_ = Role::kNone;
  bool listed_;
  Figure number_;
  Figure count_;
  Figure bytes_;  // of a block, or of an element where counts are listed
  const Label* datatype_ = nullptr;
  std::optional<Value> counts_;
  std::optional<Value> listed_types_;
};

}  // namespace mpitrace
