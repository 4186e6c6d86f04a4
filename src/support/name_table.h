#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace mpitrace {

/// Numbers a fixed set of names. Most look-ups are a multiplication and three word comparisons.
class NameTable {
 public:
  static constexpr int kMissing = -1;

  /// The names must outlive the table. Each gets its position as its number.
  explicit NameTable(std::vector<std::string_view> names);

  int find(std::string_view name) const {
    const Ends ends = ends_of(name);
    for (size_t position = home_of(ends);; position = (position + 1) & mask_) {
      const Slot& slot = slots_[position];
      if (slot.number == kMissing) return kMissing;
      if (slot.head == ends.head && slot.tail == ends.tail && slot.length == name.size() &&
          (name.size() <= 16 || name == names_[slot.number])) {
        return slot.number;
      }
    }
  }

  int find_in_any_case(std::string_view name) const;
  const std::vector<std::string_view>& names() const { return names_; }

 private:
  /// The first and last bytes of a name, which together cover one of up to 16.
  struct Ends {
    uint64_t head = 0;
    uint64_t tail = 0;
  };
  struct Slot {
    uint64_t head = 0;
    uint64_t tail = 0;
    uint32_t length = 0;
    int number = kMissing;
  };

  template <class Word>
  static Ends ends_as(std::string_view name) {
    Word head = 0;
    Word tail = 0;
    std::memcpy(&head, name.data(), sizeof head);
    std::memcpy(&tail, name.data() + name.size() - sizeof tail, sizeof tail);
    return {head, tail};
  }

  static Ends ends_of(std::string_view name) {
    if (name.size() >= 8) return ends_as<uint64_t>(name);
    if (name.size() >= 4) return ends_as<uint32_t>(name);
    if (name.size() >= 2) return ends_as<uint16_t>(name);
    return name.empty() ? Ends() : ends_as<uint8_t>(name);
  }

  /// Letter case doesn't change the position, so both look-ups share the slots.
  size_t home_of(Ends ends) const {
    constexpr uint64_t kCaseBits = 0x2020202020202020ULL;
    const uint64_t folded = (ends.head | kCaseBits) + std::rotl(ends.tail | kCaseBits, 27);
    return (folded * 0x9e3779b97f4a7c15ULL) >> shift_;
  }

  std::vector<std::string_view> names_;
  std::vector<Slot> slots_;
  size_t mask_;
  int shift_;
};

}  // namespace mpitrace
