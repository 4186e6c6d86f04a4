#include "replay/communicator_calls.h"

#include "replay/topology_questions.h"

namespace mpitrace {

void CommunicatorCalls::construct(Entry& entry) {
  const Record& call = context_.call;
  const CommView made = context_.shared.communicators[context_.slot].constructed[constructed_++];
  if (call.spec().has(Role::kComm)) {
    HeldComm& parent = context_.needed_comm();
    entry.transfer.comm = parent.view.comm->identity;
    if (call.spec().rule != Rule::kCommCreateGroup && call.spec().rule != Rule::kUnknownCall)
      order_.take(parent);
  }
  const Value handle = call[Role::kNewComm];
  if (handle.is_absent()) context_.args.note_absence(Role::kNewComm);
  const bool is_null = result_is_null(context_.args, context_.trace);
  if (made.comm != nullptr && handle.is_handle() && !is_null)
    context_.comms().made().bind(handle, {made, 0, context_.reporter.index()});
  if (context_.pass != Pass::kAnnotate) return;

  Details& details = entry.add_details();
  details.figures.emplace_back("comm_size", made.comm != nullptr ? made.local->size() : 0);
  if (made.comm == nullptr) return;
  if (is_null) context_.reporter.check_recorded(Role::kNewComm, 0, made.local->size());
  context_.depend_on(made.comm->mystery);
  details.new_comm = made.comm->identity;
  details.figures.emplace_back("comm_rank", made.comm_rank);
  if (made.comm->is_inter()) details.figures.emplace_back("remote_size", made.peers->size());
  if (const Topology* topology = made.comm->topology.get(); topology != nullptr && topology->grid) {
    details.lists.emplace_back("grid", topology->grid->dims());
    if (call.spec().rule == Rule::kCartCreate) details.grid = judge_grid(context_, *topology->grid);
  }
}

void CommunicatorCalls::query() {
  const Record& call = context_.call;
  if (!call[Role::kComm].is_given()) return;
  const CommView& view = context_.comm().view;
  const Group& group = call.spec().rule == Rule::kCommRemoteSize ? *view.peers : *view.local;
  context_.reporter.check_recorded(Role::kSize, call[Role::kSize].figure(), group.size());
  context_.reporter.check_recorded(Role::kRank, call[Role::kRank].figure(), view.comm_rank);
}

void CommunicatorCalls::free() {
  const Value handle = context_.call[Role::kComm];
  if (!handle.is_given()) return;
  const HeldComm held = context_.comm();
  if (context_.comms().made().find(handle) != nullptr) {
    if (context_.comms().made().release(handle)) order_.close(held, true);
  } else if (held.view.comm->shared) {
    throw InvalidArgument(held.view.name() + " is predefined, and can't be freed");
  }
}

void CommunicatorCalls::close_all(bool finalized) {
  const auto close = [&](const HeldComm& held) {
    order_.close(held, finalized);
    if (context_.pass != Pass::kAnnotate || !held.made_at.known() || held.view.comm->mystery != nullptr)
      return;
    Diagnostic* first =
        context_.worker.log.count(Severity::kNote, Code::kNeverFreed, 1, context_.rank, held.made_at);
    if (first != nullptr)
      first->message = fmt::format("the communicator {} is never freed", held.view.name());
  };
  close(context_.comms().world());
  context_.comms().made().for_each_live(close);
}

}  // namespace mpitrace
