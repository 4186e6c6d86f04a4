#pragma once

#include "replay/matching/message.h"
#include "support/shards.h"

namespace mpitrace {

/// The messages from one rank to another, in the order they were sent. Those whose cancel worked
/// are left out.
class MessageStream {
 public:
  /// It reads `most_buffered` messages at a time from a spool that has spilled.
  MessageStream(const Spool& spool, std::span<const Segment> segments, const Correspondent& sender,
                size_t most_buffered)
      : spool_(&spool),
        segments_(segments),
        sender_(&sender),
        most_words_(most_buffered * kWordsOf<Message>) {}

  bool next(Message& message) {
    do {
      if (unread_.empty() && !read_more()) return false;
      message = item_at<Message>(unread_.data());
      unread_ = unread_.subspan(kWordsOf<Message>);
    } while (cancel_of(message) == Outcome::Cancel::kWorked);
    if (message.follows_a_loss) message.bytes = Figure::unknown();
    return true;
  }

  Outcome::Cancel cancel_of(const Message& message) const {
    const Outcome::Cancel* cancel = sender_->cancelled_sends.find(message.operation);
    return cancel != nullptr ? *cancel : Outcome::Cancel::kNotAsked;
  }

 private:
  bool read_more() {
    if (segments_.empty()) return false;
    const Extent& extent = segments_.front().extent;
    const size_t count = std::min(extent.size - offset_, most_words_);
    unread_ = spool_->read(extent.part(offset_, count), scratch_);
    offset_ = (offset_ + count) % extent.size;
    if (offset_ == 0) segments_ = segments_.subspan(1);
    return true;
  }

  const Spool* spool_;
  std::span<const Segment> segments_;
  const Correspondent* sender_;
  size_t most_words_;
  size_t offset_ = 0;
  Words unread_;
  Buffer<Word> scratch_;
};

}  // namespace mpitrace
