// The compact form of a call, which every reader writes and the replay reads in place.
//
// A record is a run of 32-bit words: a head, one cell for each slot of the call's row, a heap for
// what doesn't fit in a cell, and the fields that the head's flags announce. A cell holds a small
// integer as it is. Its lowest values stand for "absent", null, a Symbol, or a place in the heap.
// Nothing in a record depends on the trace's header, which may come last.
#pragma once

#include <cstring>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "mpitrace/mpi/calls.h"
#include "mpitrace/mpi/symbols.h"
#include "mpitrace/support/figure.h"
#include "support/words.h"

namespace mpitrace {

namespace cell {
constexpr Word kAbsent = std::numeric_limits<Word>::min();
constexpr Word kNull = kAbsent + 1;
constexpr Word kInvalid = kAbsent + 2;  ///< such as a fraction, or an object where a number belongs
constexpr Word kFirstSymbol = kAbsent + 16;
constexpr Word kFirstHeapPlace = kAbsent + 4096;
constexpr Word kFirstPlain = kAbsent + (1 << 26);  ///< just below MPICH's handles

constexpr Word of(Symbol symbol) { return kFirstSymbol + static_cast<Word>(symbol); }

/// A heap item starts with a word that has its length above these two bits.
enum HeapKind : uint8_t { kWide, kText, kArray };
}  // namespace cell

/// What Value::key gives for a label.
inline uint64_t key_of_label(std::string_view label) { return std::hash<std::string_view>()(label); }

/// A status is an array of these.
enum StatusField : uint8_t { kStatusSource, kStatusTag, kStatusBytes, kStatusCancelled, kStatusFieldCount };
constexpr std::string_view kStatusFieldNames[] = {"source", "tag", "bytes", "cancelled"};

/// An argument, or an element of one.
class Value {
 public:
  Value() = default;
  Value(Word cell, const Word* cells) : cell_(cell), cells_(cells) {}

  bool is_absent() const { return cell_ == cell::kAbsent; }
  bool is_null() const { return cell_ == cell::kNull; }
  bool is_given() const { return cell_ > cell::kNull; }
  bool is(Symbol symbol) const { return cell_ == cell::of(symbol); }
  bool is_symbol() const { return cell_ >= cell::kFirstSymbol && cell_ < cell::kFirstHeapPlace; }
  bool is_integer() const { return cell_ >= cell::kFirstPlain || is_on_heap(cell::kWide); }
  bool is_text() const { return is_on_heap(cell::kText); }
  bool is_array() const { return is_on_heap(cell::kArray); }
  bool is_handle() const { return is_integer() || is_text() || is_symbol(); }

  Symbol symbol() const { return static_cast<Symbol>(cell_ - cell::kFirstSymbol); }
  int64_t integer() const { return cell_ >= cell::kFirstPlain ? cell_ : item_at<int64_t>(item() + 1); }
  /// Unknown for anything but an integer.
  Figure figure() const { return is_integer() ? integer() : Figure::unknown(); }
  std::string_view text() const { return {reinterpret_cast<const char*>(item() + 3), length()}; }

  /// 0 for anything but an array.
  size_t size() const { return is_array() ? length() : 0; }
  Value operator[](size_t position) const { return {item()[1 + position], cells_}; }
  /// Absent past the end.
  Value at(size_t position) const { return position < size() ? (*this)[position] : Value(); }

  /// Equal for the same handle: its raw value, or a 64-bit hash of its label.
  uint64_t key() const {
    return cell_ >= cell::kFirstPlain || cell_ < cell::kFirstHeapPlace ? cell_ : item_at<int64_t>(item() + 1);
  }

 private:
  const Word* item() const { return cells_ + (cell_ - cell::kFirstHeapPlace); }
  size_t length() const { return static_cast<uint32_t>(*item()) >> 2; }
  bool is_on_heap(cell::HeapKind kind) const {
    return cell_ >= cell::kFirstHeapPlace && cell_ < cell::kFirstPlain && (*item() & 3) == kind;
  }

  Word cell_ = cell::kAbsent;
  const Word* cells_ = nullptr;
};

/// A value as a message shows it. A handle that looks like an address or a bit field is in hexadecimal.
std::string describe(Value value, bool as_handle = false);

/// Seldom needed, so a record keeps these together in one array.
enum Remark : uint8_t {
  kUnknownName,  ///< of a call that isn't in the table
  kStrayKeys,    ///< the argument names that the row doesn't have, if one that it has is missing
  kDuration,     ///< in nanoseconds
  kOtherArgs,    ///< JSON members for the arguments without a slot
  kRemarkCount,
};

class Record {
 public:
  // The head: the call's id, these flags, and the length. The fields lie at the end, last first.
  enum Flag : uint32_t {
    kLine = 1 << 10,
    kTime = 1 << 11,  ///< of two words
    kSite = 1 << 12,
    kThread = 1 << 13,
    kRemarks = 1 << 14,
    kNeverReturned = 1 << 15,
    kLong = 1 << 16,  ///< the length is in the next word
  };
  static constexpr int kLengthShift = 17;

  Record() = default;
  /// A repeat of the call at `words` comes so many nanoseconds and lines later.
  Record(const Word* words, const CallSpec* table, int32_t time_after = 0, uint32_t lines_after = 0)
      : words_(words),
        cells_(words + (has(kLong) ? 2 : 1)),
        spec_(table + id_of(words)),
        time_after_(time_after),
        lines_after_(lines_after) {}

  static uint16_t id_of(const Word* words) { return static_cast<uint16_t>(*words & (kLine - 1)); }
  static size_t length_of(const Word* words) {
    return (*words & kLong) != 0 ? words[1] : static_cast<uint32_t>(*words) >> kLengthShift;
  }

  static size_t words_of_time_and_line(const Word* words) {
    return static_cast<uint32_t>(*words) / kLine % 4;
  }

  // For a record that has them.
  static uint32_t line_of(const Word* words) { return static_cast<uint32_t>(words[length_of(words) - 1]); }
  static uint64_t time_of(const Word* words) {
    return item_at<uint64_t>(words + length_of(words) - words_of_time_and_line(words));
  }

  /// A repeat has those of its original.
  const Word* words() const { return words_; }
  const CallSpec& spec() const { return *spec_; }
  Value operator[](Role role) const {
    const uint8_t slot = spec_->slot_of(role);
    return slot == CallSpec::kNoSlot ? Value() : Value(cells_[slot], cells_);
  }

  bool returned() const { return !has(kNeverReturned); }
  Figure line() const { return has(kLine) ? Figure(line_of(words_) + lines_after_) : Figure(); }
  Figure time() const { return has(kTime) ? static_cast<int64_t>(time_of(words_) + time_after_) : Figure(); }
  Value site() const { return field(kSite); }
  Value thread() const { return field(kThread); }
  Value remark(Remark which) const { return field(kRemarks).at(which); }
  std::string_view name() const {
    return remark(kUnknownName).is_text() ? remark(kUnknownName).text() : spec_->name;
  }

  /// 1, but a record of lost calls stands for as many as it is known to have lost.
  int64_t call_count() const {
    return spec_->id == kLostCallsId ? (*this)[Role::kCount].figure().value_or(0) : 1;
  }

 private:
  bool has(Flag flag) const { return (*words_ & flag) != 0; }
  const Word* end() const { return words_ + length_of(words_); }
  size_t words_after(Flag flag) const {
    return words_of_time_and_line(words_) + (flag > kSite && has(kSite) ? 1 : 0) +
           (flag > kThread && has(kThread) ? 1 : 0);
  }
  Value field(Flag flag) const {
    return has(flag) ? Value(*(end() - 1 - words_after(flag)), cells_) : Value();
  }

  const Word* words_ = nullptr;
  const Word* cells_ = nullptr;
  const CallSpec* spec_ = nullptr;
  int32_t time_after_ = 0;
  uint32_t lines_after_ = 0;
};

/// The row of the calls that a record of lost calls stands for, or null if they could be any.
const CallSpec* lost_call_of(const Record& lost);

}  // namespace mpitrace
