#pragma once

#include "replay/matching/inbox.h"

namespace mpitrace {

/// Settles receives that may have taken nothing, by counting. MPI requires that every message is
/// received, so if the other receives need all the messages, these took none; and if the messages
/// need all the receives, each of these took one.
class ReceiveCensus {
 public:
  enum class Verdict : uint8_t { kOpen, kTookNone, kTookOne };

  void add_message(const Message& message) {
    ++by_tag_[{message.context, message.tag}].messages;
    ++by_context_[message.context].messages;
  }

  void add_receive(const Pattern& pattern) {
    Counts& in_context = by_context_[pattern.context];
    in_context.add(pattern);
    pattern.tag.known() ? by_tag_[{pattern.context, *pattern.tag}].add(pattern)
                        : void(in_context.mixes_tags = true);
  }

  /// For an optional receive that was added.
  Verdict verdict(const Pattern& pattern) {
    const Counts& in_context = by_context_[pattern.context];
    const Counts& counts = in_context.mixes_tags ? in_context : by_tag_[{pattern.context, *pattern.tag}];
    if (counts.messages == counts.sure) return Verdict::kTookNone;
    return counts.messages == counts.sure + counts.optional ? Verdict::kTookOne : Verdict::kOpen;
  }

 private:
  struct Counts {
    int64_t messages = 0;
    int64_t sure = 0;
    int64_t optional = 0;
    bool mixes_tags = false;

    void add(const Pattern& pattern) { ++(pattern.optional ? optional : sure); }
  };

  FlatMap<Counts> by_context_;
  FlatMap<Counts, KeyPair> by_tag_;
};

}  // namespace mpitrace
