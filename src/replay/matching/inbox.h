#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "mpitrace/mpi/group.h"
#include "replay/matching/message_queue.h"
#include "replay/matching/message_stream.h"
#include "trace/trace.h"

namespace mpitrace {

/// Every rank's messages, by receiver. A segment's origin is its sender's place in Trace::ranks.
struct PostOffice {
  ShardIndex messages;
  std::vector<Correspondent> correspondents;
  std::vector<int32_t> open_senders;  ///< the traced ranks whose sends aren't whole
};

/// What a receive asks for, with what its status adds.
struct Pattern {
  Context context = 0;
  Figure source;  ///< a world rank, or not applicable for any
  Figure tag;     ///< likewise; unknown if the tracer lost it
  const Group* senders = nullptr;
  bool optional = false;  ///< it may have taken no message at all
};

/// What all of a receive's candidates agree on.
struct Match {
  enum class Is : uint8_t { kCertain, kUncertain, kNone };

  Is is = Is::kUncertain;
  Figure bytes = Figure::unknown();
  Figure source = Figure::unknown();
  Figure tag = Figure::unknown();
  Signature signature = kUnknownSignature;
};

/// Matches one rank's receives, in the order it posted them, to the messages sent to it. As in an
/// MPI library, a message is queued only if a receive has to look past it.
class Inbox {
 public:
  Inbox(const Trace& trace, const PostOffice& post, int32_t rank);
  Inbox(const Inbox&) = delete;

  Match take(const Pattern& pattern);
  /// Whether no member can have sent a message that the trace lacks.
  bool all_whole(const Group& senders);

  using Visit = std::function<void(int32_t sender, const Message&)>;
  void for_each_message(const Visit& visit) const;
  /// The messages that no receive can have taken.
  void for_each_left_over(const Visit& visit);

 private:
  struct Sender {
    int32_t rank = 0;
    const Correspondent* facts = nullptr;
    std::span<const Segment> segments;
    MessageStream stream;
    size_t queued = 0;
  };
  struct Queue {
    Sender* sender = nullptr;
    MessageQueue messages;
  };
  /// The queues that a wildcard with one tag, or with any, can draw from.
  struct Candidates {
    std::vector<Queue*> queues;
    int64_t doubts = 0;  // from the wildcards of this tag
    Figure agreed_bytes;
    int64_t agreed_until = 0;  // in Wildcards::receives
  };
  struct Wildcards {
    FlatMap<Candidates> by_tag;
    Candidates any_tag;
    int64_t doubts = 0;  // from all of them
    int64_t receives = 0;
  };

  Match take_from(int64_t source, const Pattern& pattern);
  [[gnu::noinline]] Match take_from_queue(Queue& queue, const Pattern& pattern);
  [[gnu::noinline]] Match take_from_any(const Pattern& pattern);
  Figure agreed_bytes(Candidates& candidates, Figure tag, int64_t receives);
  [[gnu::noinline]] Match nothing_from(int64_t source, const Pattern& pattern) const;
  [[gnu::noinline]] void enqueue(Sender& sender, const Message& message);
  [[gnu::noinline]] void enqueue_rest(Sender& sender);
  Queue* find_queue(Context context, int64_t source);
  Wildcards& wildcards_in(Context context);
  int64_t doubts_on(const Queue& queue, Figure tag) const;

  const Trace& trace_;
  const PostOffice& post_;
  std::vector<Sender> senders_;
  FlatMap<Sender*> sender_of_rank_;
  MessageShapes shapes_;
  std::vector<std::unique_ptr<Queue>> queues_;
  FlatMap<Queue*, KeyPair> queue_of_;
  FlatMap<Wildcards> wildcards_;  // filled for every context at the first wildcard
  bool has_wildcards_ = false;
  FlatMap<bool> whole_groups_;
};

}  // namespace mpitrace
