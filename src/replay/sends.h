#pragma once

#include "replay/envelope.h"

namespace mpitrace {

/// The sending side of one rank's point-to-point calls.
class Sends {
 public:
  explicit Sends(RankContext& context)
      : context_(context),
        facts_(context.shared.post.correspondents[context.slot]),
        outbox_(context.shared.trace->spool, static_cast<int32_t>(context.slot)) {}

  void send(const Envelope& envelope, OperationId operation, Transfer& transfer) {
    transfer.count = envelope.count;
    transfer.datatype = envelope.datatype;
    transfer.tag = envelope.tag;
    transfer.send_bytes = 0;
    if (envelope.peer.is == RankArgument::Is::kProcNull) return;
    transfer.dest = envelope.peer_in_world;
    if (context_.pass == Pass::kCollect) return post(envelope, transfer.dest, operation);
    const Outcome::Cancel* cancel = facts_.cancelled_sends.find(operation);
    if (cancel != nullptr && *cancel == Outcome::Cancel::kWorked) return;
    transfer.is_message = envelope.peer.is != RankArgument::Is::kInvalid;
    transfer.send_bytes = transfer.is_message ? envelope.bytes : Figure::unknown();
  }

  /// From here on, a message that the trace lacks may have gone to anyone.
  void lose_track() { lost_everywhere_ = true; }
  bool are_whole() const { return !lost_everywhere_ && lost_in_.empty(); }
  std::vector<Segment> finish() { return outbox_.finish(); }

 private:
  void post(const Envelope& envelope, Figure dest, OperationId operation) {
    if (!dest.known() || !envelope.tag.known() || !envelope.view.comm->shared) return note_loss(envelope);
    if (!envelope.peer_is_traced) return;
    const bool follows_a_loss = lost_everywhere_ || lost_in_.find(envelope.context) != nullptr;
    outbox_.post(static_cast<int32_t>(*dest),
                 Message{follows_a_loss ? Figure::unknown() : envelope.bytes, envelope.context, operation,
                         static_cast<int32_t>(*envelope.tag), envelope.signature, follows_a_loss});
  }

  /// A message that can't be delivered may still be one that a receive of the trace took.
  [[gnu::noinline]] void note_loss(const Envelope& envelope) {
    const bool comm_is_lost =
        envelope.view.comm == &context_.shared.pool.unknown() && context_.stray_handles == nullptr;
    if (comm_is_lost) lose_track();
    // A rank whose process isn't known doesn't know its own place either, and so matches nothing.
    const bool to_unplaced_rank = envelope.peer.is == RankArgument::Is::kRank && envelope.tag.known();
    if (envelope.view.comm->shared && !to_unplaced_rank) lost_in_[envelope.context] = true;
  }

  RankContext& context_;
  const Correspondent& facts_;
  Outbox outbox_;
  bool lost_everywhere_ = false;
  FlatMap<bool> lost_in_;
};

}  // namespace mpitrace
