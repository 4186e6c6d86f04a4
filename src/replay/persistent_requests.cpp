#include "replay/persistent_requests.h"

namespace mpitrace {

void PersistentRequests::make() {
  auto made = std::make_shared<Persistent>();
  made->init = &context_.call.spec();
  if (made->init->kind == Kind::kP2p) {
    made->envelope = point_to_point_.read_persistent();
  } else {
    order_.take_collective(types_, made->collective);
  }
  made->mystery =
      context_.reporter.failed() ? context_.worker.mystery(Code::kUnfollowed, "") : context_.mystery;
  const Value request = context_.call[Role::kRequest];
  if (!request.is_handle()) return void(context_.args.note_absence(Role::kRequest));
  persistent_[request.key()] = std::move(made);
  requests_.note_persistent(request);
}

void PersistentRequests::start_one(Value request, size_t part, Transfer& transfer) {
  const std::shared_ptr<Persistent>* found = request.is_handle() ? persistent_.find(request.key()) : nullptr;
  if (found == nullptr) {
    context_.meet_stray(part == 0 ? Role::kRequest : Role::kRequests, request, false);
    transfer.kind = Kind::kP2p;
    transfer.send_bytes = transfer.recv_bytes = Figure::unknown();
    // It may have been a send or a receive, unless a call that the tracer doesn't know made it.
    if (!context_.trace.run.unseen_calls) lose_call_();
    return requests_.start(request, {context_.operation(part), 0, context_.call.spec().id});
  }
  const Persistent& started = **found;
  context_.depend_on(started.mystery);
  if (started.init->kind == Kind::kP2p)
    return point_to_point_.start(started.envelope, *started.init, request, part, transfer);
  transfer = started.collective.transfer;
  requests_.start(request, {context_.operation(part), 0, started.init->id});
}

void PersistentRequests::start(Entry& entry) {
  const Arguments& args = context_.args;
  Transfer& whole = entry.transfer;
  if (args.spec().has(Role::kRequest)) return start_one(args[Role::kRequest], 0, whole);
  const Figure count = args.length(Role::kCount);
  const std::optional<Value> requests = args.array(Role::kRequests, count);
  whole.kind = Kind::kP2p;
  whole.send_bytes = whole.recv_bytes = requests ? 0 : Figure::unknown();
  if (!requests) return lose_call_();
  std::vector<Transfer>& parts = entry.add_details().parts;
  parts.resize(count.value_or(static_cast<int64_t>(requests->size())));
  for (size_t i = 0; i < parts.size(); ++i) start_one((*requests)[i], i + 1, parts[i]);
  for (const Transfer& part : parts) {
    whole.kind = &part == parts.data() || part.kind == whole.kind ? part.kind : Kind::kMixed;
    whole.send_bytes = plus(whole.send_bytes, part.send_bytes);
    whole.recv_bytes = plus(whole.recv_bytes, part.recv_bytes);
  }
}

}  // namespace mpitrace
