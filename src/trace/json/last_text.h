#pragma once

#include <algorithm>
#include <string_view>

#include "support/words.h"

namespace mpitrace {

/// The short string that last stood at one place in a record, with what it meant. Records of one call
/// mostly repeat their keys and handles, and checking that costs less than a look-up.
/// It reads 8 bytes even of a shorter string, which the parser's padded buffer allows.
template <class Meaning>
class LastText {
 public:
  bool is(std::string_view text) const {
    const uint64_t head = item_at<uint64_t>(text.data()) ^ head_;
    return text.size() == length_ && (head & mask_) == 0 &&
           (length_ <= 8 || item_at<uint64_t>(text.data() + length_ - 8) == tail_);
  }

  void keep(std::string_view text, Meaning new_meaning) {
    meaning = new_meaning;
    length_ = text.size() <= kMostBytes ? text.size() : kNoLength;
    const size_t head_bytes = std::min<size_t>(text.size(), 8);
    head_ = item_at<uint64_t>(text.data());
    tail_ = item_at<uint64_t>(text.data() + text.size() - head_bytes);
    mask_ = first_bytes_mask(head_bytes);
  }

  Meaning meaning{};

 private:
  static constexpr size_t kMostBytes = 16;
  static constexpr size_t kNoLength = SIZE_MAX;

  size_t length_ = kNoLength;

  uint64_t mask_ = 0;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
};

}  // namespace mpitrace
