#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace mpitrace {

/// A growing array of plain values that, unlike std::vector, doesn't clear what is about to be written.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
    return *this;
  }
  ~Buffer() = default;

  T* data() { return items_.get(); }
  const T* data() const { return items_.get(); }
  size_t size() const { return end_ - items_.get(); }
  size_t capacity() const { return limit_ - items_.get(); }
  bool empty() const { return end_ == items_.get(); }
  std::span<const T> items() const { return {data(), size()}; }
  void truncate(size_t size) { end_ = items_.get() + size; }
  void clear() { truncate(0); }

  /// Room for `count` more items, which count once `keep` is given their end.
  T* room(size_t count) {
    if (count > static_cast<size_t>(limit_ - end_)) grow(count);
    return end_;
  }
  void keep(T* end) { end_ = end; }

  T* extend(size_t count) {
    T* start = room(count);
    end_ = start + count;
    return start;
  }
  void push(T item) { *extend(1) = item; }
  void append(const T* items, size_t count) {
    if (count > 0) std::memcpy(extend(count), items, count * sizeof(T));
  }

 private:
  [[gnu::noinline]] void grow(size_t count) {
    const size_t used = size();
    const size_t wanted = std::max(used + count, 2 * capacity());
    auto larger = std::make_unique_for_overwrite<T[]>(wanted);
    std::copy_n(data(), used, larger.get());
    items_ = std::move(larger);
    end_ = items_.get() + used;
    limit_ = items_.get() + wanted;
  }

  std::unique_ptr<T[]> items_;
  T* end_ = nullptr;
  T* limit_ = nullptr;
};

/// Output text, built without a format string or a locale.
class TextBuffer : public Buffer<char> {
 public:
  std::string_view text() const { return {data(), size()}; }

  TextBuffer& operator<<(std::string_view text) {
    append(text.data(), text.size());
    return *this;
  }
  TextBuffer& operator<<(char letter) {
    push(letter);
    return *this;
  }
  TextBuffer& operator<<(int64_t number) {
    char* start = room(kMostDigits);
    keep(std::to_chars(start, start + kMostDigits, number).ptr);
    return *this;
  }
  TextBuffer& operator<<(int32_t number) { return *this << int64_t{number}; }

  TextBuffer& put_blanks(size_t count) {
    std::fill_n(extend(count), count, ' ');
    return *this;
  }

  /// These two are for names that need no escape in JSON.
  void put_quoted(std::string_view name) { put_between<1, 1>("\"", name, "\""); }
  [[gnu::always_inline]] void put_member_key(std::string_view name) { put_between<2, 2>(",\"", name, "\":"); }

  void put_hex(uint64_t number) {
    char* start = (*this << "0x").room(kMostDigits);
    keep(std::to_chars(start, start + kMostDigits, number, 16).ptr);
  }

  /// Writes nanoseconds as seconds, with no trailing zeros after the first decimal.
  void put_seconds(int64_t nanoseconds) {
    constexpr int64_t kBillion = 1'000'000'000;
    if (nanoseconds < 0) *this << '-';
    const int64_t magnitude = std::abs(nanoseconds);
    *this << magnitude / kBillion;
    // The leading 1 keeps the fraction's zeros, and gives its place to the point.
    char* point = room(kMostDigits);
    char* end =
        std::to_chars(point, point + kMostDigits, static_cast<uint32_t>(kBillion + magnitude % kBillion)).ptr;
    *point = '.';
    while (end > point + 2 && end[-1] == '0') --end;
    keep(end);
  }

 private:
  static constexpr size_t kMostDigits = 20;

  template <size_t kBefore, size_t kAfter>
  [[gnu::always_inline]] void put_between(const char* before, std::string_view text, const char* after) {
    char* start = extend(kBefore + text.size() + kAfter);
    std::memcpy(start, before, kBefore);
    std::memcpy(start + kBefore, text.data(), text.size());
    std::memcpy(start + kBefore + text.size(), after, kAfter);
  }
};

}  // namespace mpitrace
