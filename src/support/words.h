#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "support/buffer.h"

namespace mpitrace {

using Word = int32_t;
using Words = std::span<const Word>;

/// A plain struct can be stored as words.
template <class Item>
constexpr size_t kWordsOf = sizeof(Item) / sizeof(Word);

template <class Item>
void put_item(Buffer<Word>& words, const Item& item) {
  static_assert(std::is_trivially_copyable_v<Item> && sizeof(Item) % sizeof(Word) == 0);
  std::memcpy(words.extend(kWordsOf<Item>), &item, sizeof item);
}

template <class Item>
Item item_at(const void* bytes) {
  Item item;
  std::memcpy(static_cast<void*>(&item), bytes, sizeof item);
  return item;
}

/// As item_at<uint64_t> would give `count` bytes of ones and then zeros. `count` may be from -32 to 32.
inline uint64_t first_bytes_mask(ptrdiff_t count) {
  static constexpr auto kOnesThenZeros = [] {
    std::array<unsigned char, 72> bytes{};
    std::fill_n(bytes.begin(), 32, 0xff);
    return bytes;
  }();
  return item_at<uint64_t>(kOnesThenZeros.data() + 32 - count);
}

}  // namespace mpitrace
