#include "replay/receives.h"

#include "mpitrace/mpi/basic_types.h"
#include "support/text.h"

namespace mpitrace {
namespace {

using Is = RankArgument::Is;

/// MPI_BYTE and MPI_PACKED match any type.
bool is_comparable(Signature signature) {
  if (signature >= basic_types().size()) return false;
  const BasicType& type = basic_types()[signature];
  return type.name != "MPI_BYTE" && type.name != "MPI_PACKED" &&
         (type.shape == BasicType::Shape::kScalar || type.shape == BasicType::Shape::kComplex);
}

/// Whether a source that is either the wildcard or MPI_PROC_NULL turns out to be the second.
bool shows_no_source(const Envelope& envelope, const Outcome& outcome) {
  const bool other_tag = outcome.tag >= 0 && contradict(envelope.tag, outcome.tag);
  return outcome.source == Outcome::kNoSource || other_tag;
}

}  // namespace

Receives::Receives(RankContext& context, std::function<ReceiveCensus()> count_receives)
    : context_(context), count_receives_(std::move(count_receives)) {
  if (context.pass == Pass::kCount) census_.emplace();
  if (context.pass != Pass::kAnnotate) return;
  inbox_.emplace(context.trace, context.shared.post, context.rank);
  threaded_ = context.shared.post.correspondents[context.slot].threaded;
}

void Receives::receive(const Envelope& envelope, const Outcome& outcome, Delivery& delivery) {
  const Is peer = envelope.peer.is;
  const Figure named_source = envelope.peer_in_world;
  const bool may_be_null = peer == Is::kAnySourceOrProcNull || peer == Is::kLost;
  const auto nothing_came = [&] {
    delivery = {0, peer == Is::kRank ? named_source : Figure(), envelope.tag};
  };
  if (outcome.cancel == Outcome::Cancel::kWorked) return nothing_came();
  if (peer == Is::kProcNull || (may_be_null && shows_no_source(envelope, outcome))) return nothing_came();
  delivery.tag = envelope.tag;
  if (peer == Is::kInvalid) return;

  const Group& senders = *envelope.view.peers;
  const bool status_has_source = outcome.source >= 0 && outcome.source < senders.size().value_or(kMostRanks);
  Pattern pattern{
      envelope.context, {}, envelope.tag.known() || outcome.tag < 0 ? envelope.tag : outcome.tag, &senders};
  if (peer == Is::kRank) {
    pattern.source = named_source;
  } else if (status_has_source) {
    pattern.source = senders.world_rank(outcome.source);
  }
  const bool surely_took_one = status_has_source || outcome.bytes.value_or(0) > 0;
  pattern.optional = !surely_took_one && (may_be_null || outcome.cancel == Outcome::Cancel::kAsked);
  if (context_.pass == Pass::kAnnotate) {
    if (!match(envelope, pattern, outcome, delivery)) nothing_came();
    return;
  }
  pattern.optional = pattern.optional || outcome.never_completed;
  census_->add_receive(pattern);
}

/// Returns false if no message came.
bool Receives::match(const Envelope& envelope, Pattern& pattern, const Outcome& outcome, Delivery& delivery) {
  const Figure probed = probed_bytes_.known() ? probed_length(pattern) : Figure::unknown();
  delivery.bytes = outcome.bytes.or_else(probed);
  delivery.source = pattern.source.or_else(Figure::unknown());
  delivery.tag = pattern.tag.or_else(Figure::unknown());
  delivery.length_is_certain = delivery.bytes.known();
  if (envelope.view.comm == &context_.shared.pool.unknown() && context_.stray_handles == nullptr)
    lose_track();
  if (lost_everywhere_ || !envelope.view.comm->shared || !envelope.view.comm_rank.known() ||
      pattern.source.is_unknown()) {
    blind_contexts_[pattern.context] = true;
    return true;
  }

  if (pattern.optional) {
    const ReceiveCensus::Verdict verdict = settle(pattern);
    if (verdict == ReceiveCensus::Verdict::kTookNone) return false;
    pattern.optional = verdict == ReceiveCensus::Verdict::kOpen;
  }
  const Match match = inbox_->take(pattern);
  if (match.is == Match::Is::kNone && pattern.optional) return false;
  if (!threaded_) check_against_status(match, envelope, outcome);
  if (!context_.call.returned()) return true;
  if (match.is == Match::Is::kCertain && !threaded_) {
    delivery.signature = match.signature;
    delivery.length_is_certain = true;
  }
  delivery.bytes = delivery.bytes.or_else(match.bytes);
  delivery.source = delivery.source.or_else(match.source);
  delivery.tag = delivery.tag.or_else(match.tag);
  return true;
}

ReceiveCensus::Verdict Receives::settle(const Pattern& pattern) {
  const bool countable = context_.shared.post.correspondents[context_.slot].receives_are_whole &&
                         inbox_->all_whole(*pattern.senders);
  if (!countable) return ReceiveCensus::Verdict::kOpen;
  if (!census_) {
    census_ = count_receives_();
    inbox_->for_each_message(
        [&](int32_t /*sender*/, const Message& message) { census_->add_message(message); });
  }
  return census_->verdict(pattern);
}

void Receives::check_against_status(const Match& match, const Envelope& envelope, const Outcome& outcome) {
  Reporter& reporter = context_.reporter;
  if (match.is == Match::Is::kNone) {
    reporter.warning(Code::kUnmatchedReceive, [&] {
      return fmt::format("no send matches this receive from {} with {} on {}",
                         match.source.known() ? fmt::format("rank {}", *match.source) : "any rank",
                         envelope.tag.known() ? fmt::format("tag {}", *envelope.tag) : "any tag",
                         envelope.view.name());
    });
  } else if (match.is == Match::Is::kCertain && contradict(outcome.bytes, match.bytes)) {
    // A message that was too long arrives cut to the buffer.
    const bool too_long = envelope.bytes.known() && *match.bytes > *envelope.bytes;
    too_long ? check_length(match.bytes, match.source, envelope)
             : reporter.warning(Code::kRecordedMismatch, [&] {
                 return fmt::format("the status has {} bytes, but the matching send from rank {} has {}",
                                    *outcome.bytes, *match.source, *match.bytes);
               });
  }
  if (envelope.peer.is == Is::kRank && outcome.source >= 0)
    reporter.check_recorded(Role::kSource, outcome.source, envelope.peer.comm_rank);
  if (outcome.tag >= 0) reporter.check_recorded(Role::kRecvTag, outcome.tag, envelope.tag);
}

void Receives::check_length(Figure bytes, Figure source, const Envelope& envelope) {
  if (bytes.value_or(0) <= envelope.bytes.value_or(INT64_MAX)) return;
  context_.reporter.error(Code::kMessageTooLong, [&] {
    return fmt::format("the message from rank {} has {} bytes, but the buffer holds {}", figure_text(source),
                       *bytes, *envelope.bytes);
  });
}

void Receives::deliver(const Delivery& delivery, const Envelope& envelope, Transfer& transfer) {
  const bool has_two_sides = transfer.count.applies();
  (has_two_sides ? transfer.recv_count : transfer.count) = envelope.count;
  (has_two_sides ? transfer.recv_datatype : transfer.datatype) = envelope.datatype;
  (has_two_sides ? transfer.recv_tag : transfer.tag) = delivery.tag;
  transfer.recv_bytes = delivery.bytes;
  transfer.recv_capacity = envelope.bytes;
  transfer.source = delivery.source;
  if (delivery.length_is_certain) check_length(delivery.bytes, delivery.source, envelope);
  if (delivery.signature != envelope.signature && delivery.bytes.value_or(0) > 0 &&
      is_comparable(delivery.signature) && is_comparable(envelope.signature)) {
    context_.reporter.warning(Code::kTypeMismatch, [&] {
      return fmt::format("rank {} sent {}, but this receives {}", figure_text(delivery.source),
                         basic_types()[delivery.signature].name, basic_types()[envelope.signature].name);
    });
  }
}

void Receives::note_probe(const Envelope& envelope, const Outcome& outcome) {
  const int32_t source = envelope.peer.is == Is::kRank ? envelope.peer.comm_rank : outcome.source;
  if (threaded_ || source < 0 || source >= envelope.view.peers->size().value_or(kMostRanks)) return;
  probed_ = {envelope.context, envelope.view.peers->world_rank(source),
             outcome.tag >= 0 ? outcome.tag : envelope.tag};
  probed_bytes_ = outcome.bytes;
}

Figure Receives::probed_length(const Pattern& pattern) {
  const Figure bytes = std::exchange(probed_bytes_, {});
  const bool same = pattern.context == probed_.context && pattern.source.known() &&
                    pattern.source == probed_.source && !pattern.tag.is_unknown() &&
                    pattern.tag == probed_.tag && !pattern.optional;
  return same ? bytes : Figure::unknown();
}

void Receives::report_left_overs() {
  if (!context_.shared.post.correspondents[context_.slot].receives_are_whole || lost_everywhere_) return;
  inbox_->for_each_left_over([&](int32_t sender, const Message& message) {
    if (blind_contexts_.find(message.context) != nullptr) return;
    const auto index = static_cast<int64_t>(message.operation >> 32);
    // Parts of one MPI_Startall tie on rank and index, so the message mustn't tell them apart.
    if (Diagnostic* first =
            context_.worker.log.count(Severity::kWarning, Code::kUnreceivedSend, 0, sender, index)) {
      first->message = static_cast<uint32_t>(message.operation) != 0
                           ? "a message that this call starts is never received"
                           : fmt::format("the message of {} bytes to rank {} with tag {} is never received",
                                         figure_text(message.bytes), context_.rank, message.tag);
    }
  });
}

}  // namespace mpitrace
