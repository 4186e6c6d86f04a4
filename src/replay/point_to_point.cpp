#include "replay/point_to_point.h"

namespace mpitrace {
namespace {

void begin(const CommIdentity* comm, Transfer& transfer) {
  transfer.kind = Kind::kP2p;
  transfer.comm = comm;
  transfer.send_bytes = transfer.recv_bytes = 0;
}

}  // namespace

const Outcome& PointToPoint::outcome_of_call() {
  if (context_.call.spec().form != Form::kBlocking) return outcomes_.take(context_.operation());
  read_status(context_.call[Role::kStatus], context_.args, own_outcome_);
  own_outcome_.never_completed = !context_.call.returned();
  return own_outcome_;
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
  const Envelope& envelope = envelopes_.read_send();
  begin(envelope.view.comm->identity, transfer);
  sends.send(envelope, context_.operation(), transfer);
  track_call(Requests::Purpose::kSend, envelope);
}

void PointToPoint::receive(Transfer& transfer) {
  const Envelope& envelope = envelopes_.read_receive();
  if (context_.pass == Pass::kCollect) return track_call(Requests::Purpose::kReceive, envelope);
  begin(envelope.view.comm->identity, transfer);
  receives.receive_into(transfer, envelope, outcome_of_call());
}

void PointToPoint::send_and_receive(Transfer& transfer) {
  const Envelope& sent = envelopes_.read_send();
  const Envelope& received = envelopes_.read_receive();
  begin(sent.view.comm->identity, transfer);
  sends.send(sent, context_.operation(), transfer);
  if (context_.pass == Pass::kCollect) return track_call(Requests::Purpose::kReceive, received);
  receives.receive_into(transfer, received, outcome_of_call());
}

bool PointToPoint::found_a_message() const { return context_.call[Role::kFlag].figure().value_or(1) != 0; }

void PointToPoint::probe() {
  const Envelope envelope = envelopes_.read_probe();
  if (context_.pass == Pass::kAnnotate && found_a_message()) receives.note_probe(envelope, outcome_of_call());
}

/// The message is matched here, and counted at the call that gives it a buffer.
void PointToPoint::matched_probe() {
  const Envelope envelope = envelopes_.read_probe();
  const Value handle = context_.call[Role::kMessage];
  if (!found_a_message() || handle.is(Symbol::kMessageNull)) return;
  Probed probed{{}, envelope.view.comm->identity, context_.operation()};
  if (context_.pass != Pass::kCollect) {
    Outcome outcome = outcome_of_call();
    outcome.update(outcomes_.take(probed.operation));
    receives.receive(envelope, outcome, probed.delivery);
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
  const Outcome status = requests_.add_status(probed.operation);
  probed.delivery.bytes = probed.delivery.bytes.or_else(status.bytes).or_else(Figure::unknown());
  begin(probed.comm, transfer);
  receives.deliver(probed.delivery, envelope, transfer);
}

Envelope PointToPoint::read_persistent() {
  const bool is_send = context_.call.spec().rule == Rule::kSend;
  Envelope envelope = is_send ? envelopes_.read_send() : envelopes_.read_receive();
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
  if (context_.pass != Pass::kCollect) receives.receive_into(transfer, envelope, outcomes_.take(operation));
}

}  // namespace mpitrace
