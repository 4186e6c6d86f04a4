#include "replay/point_to_point.h"

namespace mpitrace {
namespace {

void begin(const CommIdentity* comm, Transfer& transfer) {
  transfer.kind = Kind::kP2p;
  transfer.comm = comm;
  transfer.send_bytes = transfer.recv_bytes = 0;
}

}  // namespace

void PointToPoint::read_address(Role peer, Role tag, Envelope& envelope) {
  envelope.view = context_.needed_comm().view;
  envelope.context = envelope.view.comm->identity->id;
  envelope.peer = context_.args.rank(peer, envelope.view.peers->size(), envelope.view.name());
  const bool ignores_tag = envelope.peer.is == RankArgument::Is::kProcNull;
  envelope.tag = ignores_tag ? context_.call[tag].figure().or_else({}) : context_.args.tag(tag);
}

Envelope PointToPoint::read_send() {
  Envelope envelope;
  read_address(Role::kDest, Role::kSendTag, envelope);
  read_buffer(context_, types_, Role::kSendCount, Role::kSendType, envelope);
  return envelope;
}

Envelope PointToPoint::read_receive() {
  Envelope envelope;
  read_address(Role::kSource, Role::kRecvTag, envelope);
  read_buffer(context_, types_, Role::kRecvCount, Role::kRecvType, envelope);
  return envelope;
}

Outcome PointToPoint::outcome_of_call() {
  if (context_.call.spec().form != Form::kBlocking) return outcomes_.take(context_.operation());
  Outcome outcome = outcome_in(context_.call[Role::kStatus], context_.args);
  outcome.never_completed = !context_.call.returned();
  return outcome;
}

void PointToPoint::track(Value request, Requests::Purpose purpose, const Envelope& envelope, uint16_t call_id,
                         OperationId operation) {
  const bool has_peer = envelope.peer.is == RankArgument::Is::kRank;
  requests_.start(request, {operation, 0, call_id, purpose, false, has_peer ? envelope.peer.comm_rank : -1,
                            static_cast<int32_t>(envelope.tag.value_or(-1))});
}

void PointToPoint::track_call(Requests::Purpose purpose, const Envelope& envelope) {
  const CallSpec& spec = context_.call.spec();
  if (spec.form == Form::kNonblocking)
    track(context_.call[Role::kRequest], purpose, envelope, spec.id, context_.operation());
}

void PointToPoint::send(Transfer& transfer) {
  const Envelope envelope = read_send();
  begin(envelope.view.comm->identity, transfer);
  sends.send(envelope, context_.operation(), transfer);
  track_call(Requests::Purpose::kSend, envelope);
}

void PointToPoint::receive(Transfer& transfer) {
  const Envelope envelope = read_receive();
  if (context_.pass == Pass::kCollect) return track_call(Requests::Purpose::kReceive, envelope);
  begin(envelope.view.comm->identity, transfer);
  receives.deliver(receives.receive(envelope, outcome_of_call()), envelope, transfer);
}

void PointToPoint::send_and_receive(Transfer& transfer) {
  const Envelope sent = read_send();
  const Envelope received = read_receive();
  begin(sent.view.comm->identity, transfer);
  sends.send(sent, context_.operation(), transfer);
  if (context_.pass == Pass::kCollect) return track_call(Requests::Purpose::kReceive, received);
  receives.deliver(receives.receive(received, outcome_of_call()), received, transfer);
}

bool PointToPoint::found_a_message() const { return context_.call[Role::kFlag].figure().value_or(1) != 0; }

void PointToPoint::probe() {
  Envelope envelope;
  read_address(Role::kSource, Role::kRecvTag, envelope);
  if (context_.pass == Pass::kAnnotate && found_a_message()) receives.note_probe(envelope, outcome_of_call());
}

/// The message is matched here, and counted at the call that gives it a buffer.
void PointToPoint::matched_probe() {
  Envelope envelope;
  read_address(Role::kSource, Role::kRecvTag, envelope);
  const Value handle = context_.call[Role::kMessage];
  if (!found_a_message() || handle.is(Symbol::kMessageNull)) return;
  Probed probed{{}, envelope.view.comm->identity, context_.operation()};
  if (context_.pass != Pass::kCollect) {
    Outcome outcome = outcome_of_call();
    outcome.update(outcomes_.take(probed.operation));
    probed.delivery = receives.receive(envelope, outcome);
  }
  if (handle.is_handle() && envelope.peer.is != RankArgument::Is::kProcNull) messages_[handle.key()] = probed;
}

void PointToPoint::matched_receive(Transfer& transfer) {
  const Value handle = context_.call[Role::kMessage];
  Probed probed{{}, nullptr, context_.operation()};
  if (const Probed* found = handle.is_handle() ? messages_.find(handle.key()) : nullptr) {
    probed = *found;
    messages_.erase(handle.key());
  } else if (context_.args.is(handle, Symbol::kMessageNoProc)) {
    probed.delivery = {0, {}, {}};
  } else {
    context_.meet_stray(Role::kMessage, handle, false);
  }
  Envelope envelope;
  read_buffer(context_, types_, Role::kRecvCount, Role::kRecvType, envelope);
  // Its status speaks of the message that the probe matched, so it is filed under the probe.
  const CallSpec& spec = context_.call.spec();
  if (spec.form == Form::kNonblocking)
    track(context_.call[Role::kRequest], Requests::Purpose::kReceive, envelope, spec.id, probed.operation);
  const Outcome status = outcome_in(context_.call[Role::kStatus], context_.args);
  requests_.add_outcome(status, probed.operation);
  probed.delivery.bytes = probed.delivery.bytes.or_else(status.bytes).or_else(Figure::unknown());
  begin(probed.comm, transfer);
  receives.deliver(probed.delivery, envelope, transfer);
}

Envelope PointToPoint::read_persistent() {
  const bool is_send = context_.call.spec().rule == Rule::kSend;
  Envelope envelope = is_send ? read_send() : read_receive();
  if (context_.call.spec().has(Role::kPartitions)) {
    // Partitioned requests pair up once, in the order they are made, and match nothing else.
    const KeyPair channel(envelope.context << 1 | (is_send ? 1 : 0),
                          join_keys(envelope.peer.comm_rank, *envelope.tag));
    envelope.context |= Context{++partitioned_pairs_[channel]} << 32;
  }
  return envelope;
}

void PointToPoint::start(const Envelope& envelope, const CallSpec& init, Value request, size_t part,
                         Transfer& transfer) {
  const OperationId operation = context_.operation(part);
  const bool is_send = init.rule == Rule::kSend;
  begin(envelope.view.comm->identity, transfer);
  track(request, is_send ? Requests::Purpose::kSend : Requests::Purpose::kReceive, envelope, init.id,
        operation);
  if (is_send) return sends.send(envelope, operation, transfer);
  if (context_.pass != Pass::kCollect)
    receives.deliver(receives.receive(envelope, outcomes_.take(operation)), envelope, transfer);
}

}  // namespace mpitrace
