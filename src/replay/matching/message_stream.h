// The messages from one rank to another are stored in the order they were sent, each as what
// differs from the one before: mostly one or two words.
#pragma once

#include <array>

#include "replay/matching/message.h"
#include "support/shards.h"

namespace mpitrace {

/// A stored message starts with these flags, and above them the calls since the last. Each flag's field
/// follows.
enum MessageChange : uint8_t { kNewBytes = 1, kNewTag = 2, kHasPart = 4, kAllNew = 8, kCallsShift = 4 };

/// One rank's messages, by receiver.
class Outbox {
 public:
  Outbox(Spool& spool, int32_t sender_slot) : writer_(spool, sender_slot) {}

  void post(int32_t dest, const Message& message) {
    Message& last = last_to_[dest];
    Buffer<Word>& stream = writer_.stream(dest);
    const uint64_t calls = (message.operation >> 32) - (last.operation >> 32);
    const auto part = static_cast<Word>(message.operation);
    if (message.context != last.context || message.signature != last.signature || message.follows_a_loss ||
        last.follows_a_loss || calls >> (31 - kCallsShift) != 0 ||
        message.bytes != static_cast<Word>(*message.bytes)) {
      stream.push(kAllNew);
      put_item(stream, last = message);
    } else {
      Word* const head = stream.room(4);
      Word* end = head + 1;
      *head = static_cast<Word>(calls << kCallsShift);
      const auto add = [&](MessageChange change, bool changed, Word value) {
        *end = value;
        end += changed ? 1 : 0;
        *head |= changed ? change : 0;
      };
      add(kNewBytes, message.bytes != last.bytes, static_cast<Word>(*message.bytes));
      add(kNewTag, message.tag != last.tag, message.tag);
      add(kHasPart, part != 0, part);
      stream.keep(end);
      last.bytes = message.bytes;
      last.tag = message.tag;
      last.operation = message.operation;
    }
  }

  std::vector<Segment> finish() { return writer_.finish(); }

 private:
  ShardWriter writer_;
  FlatMap<Message> last_to_;
};

/// Reads the messages from one rank to another. Those whose cancel worked are left out.
class MessageStream {
 public:
  /// It reads `most_words` at a time from a spool that has spilled.
  MessageStream(const Spool& spool, std::span<const Segment> segments, const Correspondent& sender,
                size_t most_words)
      : spool_(&spool), segments_(segments), sender_(&sender), most_words_(most_words) {}

  /// Null after the last.
  const Message* next() {
    do {
      if (unread_.empty() && segments_.empty()) return nullptr;
      read_changes();
    } while (cancel_of(last_) == Outcome::Cancel::kWorked);
    return &last_;
  }

  Outcome::Cancel cancel_of(const Message& message) const {
    const Outcome::Cancel* cancel = sender_->cancelled_sends.find(message.operation);
    return cancel != nullptr ? *cancel : Outcome::Cancel::kNotAsked;
  }

 private:
  void read_changes() {
    const Word head = next_word();
    if ((head & kAllNew) != 0) return read_whole();
    if ((head & kNewBytes) != 0) last_.bytes = next_word();
    if ((head & kNewTag) != 0) last_.tag = next_word();
    last_.operation = join_keys(static_cast<int64_t>(last_.operation >> 32) + (head >> kCallsShift),
                                (head & kHasPart) != 0 ? next_word() : 0);
  }

  [[gnu::noinline]] void read_whole() {
    std::array<Word, kWordsOf<Message>> words{};
    for (Word& word : words) word = next_word();
    last_ = item_at<Message>(words.data());
  }

  Word next_word() {
    if (unread_.empty()) read_more();
    const Word word = unread_.front();
    unread_ = unread_.subspan(1);
    return word;
  }

  [[gnu::noinline]] void read_more() {
    const Extent& extent = segments_.front().extent;
    const size_t count = std::min(extent.size - offset_, most_words_);
    unread_ = spool_->read(extent.part(offset_, count), scratch_);
    offset_ = (offset_ + count) % extent.size;
    if (offset_ == 0) segments_ = segments_.subspan(1);
  }

  const Spool* spool_;
  std::span<const Segment> segments_;
  const Correspondent* sender_;
  size_t most_words_;
  size_t offset_ = 0;
  Words unread_;
  Buffer<Word> scratch_;
  Message last_;
};

}  // namespace mpitrace
