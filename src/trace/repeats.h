// Programs make the same calls over and over, and touching fresh memory costs more than decoding.
// So a record that equals a recent one of its stream, but for its time and line, is stored as a repeat:
// one word with the way back and the lines between them, and one more with the time between them.
#pragma once

#include <array>
#include <bit>

#include "mpitrace/support/flat_map.h"
#include "trace/record.h"

namespace mpitrace {

namespace repeat {
constexpr int kDistanceBits = 15;
constexpr uint32_t kMostDistance = (1U << kDistanceBits) - 1;
constexpr uint32_t kMostLines = (1U << (31 - kDistanceBits)) - 1;
constexpr uint32_t kMark = 1U << 31;  ///< which the head of a record never has
}  // namespace repeat

/// Reads the record or repeat at `at`, and returns where the next one is.
inline const Word* read_record(const Word* at, const CallSpec* table, Record& record) {
  if (*at >= 0) {
    record = Record(at, table);
    return at + Record::length_of(at);
  }
  const uint32_t word = static_cast<uint32_t>(*at) - repeat::kMark;
  const Word* original = at - (word & repeat::kMostDistance);
  const bool has_time = (*original & Record::kTime) != 0;
  record = Record(original, table, has_time ? at[1] : 0, word >> repeat::kDistanceBits);
  return at + (has_time ? 2 : 1);
}

/// Ends `stream` at `start` with a repeat of the record at `original_start`, unless that is too far away.
/// `time` and `line` count only if the original has them.
inline bool put_repeat(Buffer<Word>& stream, size_t start, size_t original_start, uint64_t time,
                       uint32_t line) {
  const Word* original = stream.data() + original_start;
  const bool has_time = (*original & Record::kTime) != 0;
  const uint32_t lines = (*original & Record::kLine) != 0 ? line - Record::line_of(original) : 0;
  const auto elapsed = static_cast<int64_t>(has_time ? time - Record::time_of(original) : 0);
  const size_t distance = start - original_start;
  if (distance > repeat::kMostDistance || lines > repeat::kMostLines || elapsed != static_cast<Word>(elapsed))
    return false;
  stream.truncate(start);
  Word* words = stream.room(2);
  words[0] = static_cast<Word>(repeat::kMark | lines << repeat::kDistanceBits | distance);
  words[1] = static_cast<Word>(elapsed);
  stream.keep(words + (has_time ? 2 : 1));
  return true;
}

class RepeatFinder {
 public:
  /// Ends `stream` at `start` with a record, or with a repeat of it if it can. The record may already lie
  /// there. Returns where its original begins, which may be `start`. Streams with different keys may share a
  /// finder.
  size_t put(Buffer<Word>& stream, size_t start, const Word* record, int32_t key) {
    const size_t length = Record::length_of(record);
    const size_t same_words = length - Record::words_of_time_and_line(record);
    auto hash = static_cast<uint64_t>(key);
    for_each_pair(same_words, [&](size_t i) { hash = std::rotl(hash, 11) + item_at<uint64_t>(record + i); });
    uint32_t& earlier = starts_[mix_bits(hash + *record) >> (64 - kSlotBits)];

    // The slot may be stale. That does no harm, since whatever is there must match word for word.
    if (earlier + length <= start) {
      const Word* original = stream.data() + earlier;
      uint64_t differences = static_cast<uint32_t>(*record ^ *original);
      for_each_pair(same_words, [&](size_t i) {
        differences |= item_at<uint64_t>(record + i) ^ item_at<uint64_t>(original + i);
      });
      if (differences == 0 &&
          put_repeat(stream, start, earlier, (*record & Record::kTime) != 0 ? Record::time_of(record) : 0,
                     Record::line_of(record)))
        return earlier;
    }
    if (stream.size() == start) stream.append(record, length);
    return earlier = static_cast<uint32_t>(start);
  }

 private:
  static constexpr int kSlotBits = 11;

  /// The pairs cover all words but perhaps the first.
  template <class Visit>
  static void for_each_pair(size_t words, const Visit& visit) {
    for (size_t i = words % 2; i < words; i += 2) visit(i);
  }

  std::array<uint32_t, size_t{1} << kSlotBits> starts_{};
};

}  // namespace mpitrace
