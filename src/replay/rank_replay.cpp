#include "replay/rank_replay.h"

#include "replay/topology_questions.h"
#include "replay/type_constructors.h"
#include "support/text.h"

namespace mpitrace {
namespace {

Details& details_of(Entry& entry) {
  if (!entry.details) entry.details = std::make_unique<Details>();
  return *entry.details;
}

void clear(Entry& entry) {
  static constexpr Transfer kNothing;
  entry.transfer = kNothing;
  entry.details.reset();
}

/// Only the first pass follows requests to their end.
bool is_skipped(Rule rule, Pass pass) {
  return rule == Rule::kNoEffect ||
         (pass != Pass::kCollect && rule >= Rule::kComplete && rule <= Rule::kCancel);
}

}  // namespace

RankReplay::RankReplay(SharedReplay& shared, Worker& worker, size_t slot, Pass pass)
    : context_(shared, worker, slot, pass),

      first_pass_reporter_(context_.trace, context_.rank, context_.call,
                           pass == Pass::kCollect ? &worker.log : nullptr),
      types_(context_),
      requests_(context_, first_pass_reporter_),
      outcomes_(context_.notes.outcomes, context_.trace.spool),
      point_to_point_(context_, types_, requests_, outcomes_, [this] { return count_receives(); }),
      order_(context_),
      windows_and_files_(context_, types_, requests_, outcomes_),
      lifecycle_(context_, first_pass_reporter_) {
  // The trace doesn't say where its unrecorded calls were, so they may have come first.
  for (const RankFacts* facts : context_.trace.facts_of(context_.rank)) {
    for (const auto& [name, count] : facts->unrecorded) {
      const CallSpec* call = find_call(name);
      if (call != nullptr && call->rule != Rule::kNoEffect) lose_calls(call);
      if (call != nullptr && call->rule == Rule::kFinalize) lifecycle_.excuse_end();
    }
  }
  if (context_.trace.run.unseen_calls)
    context_.stray_handles = worker.mystery(Code::kUnfollowed, std::string(kUnseenCallsReason));
}

bool RankReplay::next(Entry& entry) {
  Record& call = context_.call;
  while (context_.cursor.next(call)) {
    const CallSpec& spec = call.spec();
    const int64_t index = next_index_++;
    if (is_skipped(spec.rule, context_.pass) && call.returned()) continue;
    context_.reporter.move_to(index, context_.cursor.file());
    context_.mystery = nullptr;
    if (context_.pass == Pass::kCollect) {
      note_for_later_passes();
    } else {
      clear(entry);
    }
    run_call(entry);
    if (context_.pass != Pass::kAnnotate) continue;
    if (context_.mystery != nullptr || entry.transfer.send_bytes.is_unknown()) explain_gaps(entry.transfer);
    if (!spec.has_entry && !entry.transfer.send_bytes.applies()) continue;
    entry.rank = context_.rank;
    entry.index = index;
    entry.call_id = spec.id;
    entry.unknown_name = spec.has_entry ? nullptr : context_.worker.label(call.name());
    entry.call = spec.has_entry ? spec.name : entry.unknown_name->text;
    entry.time = call.time();
    const Value site = call.site();
    entry.site = site.is_text() ? context_.worker.label(site.key(), site.text()) : nullptr;
    return true;
  }
  if (!std::exchange(finished_, true)) finish();
  return false;
}

void RankReplay::note_for_later_passes() {
  const Record& call = context_.call;
  first_pass_reporter_.move_to(context_.reporter.index(), context_.cursor.file());
  if (const Figure time = call.time(); time.known()) {
    context_.worker.earliest = std::min(context_.worker.earliest, *time);
    context_.worker.latest = std::max(context_.worker.latest, *time);
  }
  if (call.spec().id == kLostCallsId) return;
  if (!thread_) thread_ = call.thread().key();
  if (*thread_ != call.thread().key()) context_.shared.post.correspondents[context_.slot].threaded = true;
  if (!call.returned()) lifecycle_.never_returned(requests_);
}

void RankReplay::run_call(Entry& entry) {
  const CallSpec& spec = context_.call.spec();
  if (spec.form == Form::kPersistent) return make_persistent();
  switch (spec.rule) {
    case Rule::kSend:
      return point_to_point_.send(entry.transfer);
    case Rule::kRecv:
      return point_to_point_.receive(entry.transfer);
    case Rule::kSendrecv:
      return point_to_point_.send_and_receive(entry.transfer);
    case Rule::kMatchedRecv:
      return point_to_point_.matched_receive(entry.transfer);
    case Rule::kFileRead:
    case Rule::kFileWrite:
      return windows_and_files_.access_file(entry.transfer);
    case Rule::kComplete:
    case Rule::kPeekRequest:
      if (context_.pass == Pass::kCollect && context_.call.returned())
        requests_.complete(spec.rule == Rule::kPeekRequest);
      return;
    default:
      break;
  }
  if (context_.pass == Pass::kCollect) clear(entry);  // which the common calls never read
  if (!context_.reporter.attempt([&] { run_rare_call(entry); }) && entry.transfer.kind != Kind::kNone) {
    entry.transfer.send_bytes = entry.transfer.recv_bytes = Figure::unknown();
  }
  const Value request = context_.call[Role::kRequest];
  if (spec.form == Form::kNonblocking || (spec.rule == Rule::kUnknownCall && request.is_given())) {
    requests_.start(request, {context_.operation(), 0, spec.id});
  }
}

void RankReplay::run_rare_call(Entry& entry) {
  const CallSpec& spec = context_.call.spec();
  const Rule rule = spec.rule;
  if (spec.kind == Kind::kCollective) return collective(entry);
  if (spec.kind == Kind::kRma) return windows_and_files_.access_window(entry.transfer);
  if (rule != Rule::kStart && rule != Rule::kProbe && rule != Rule::kCommQuery) context_.note_handle_change();
  if (builds_communicator(rule)) return construct_communicator(entry);
  if (builds_datatype(rule)) {
    BuiltType built = construct_type(context_, types_);
    if (context_.pass == Pass::kAnnotate) details_of(entry).type = std::move(built);
    return;
  }
  // clang-format off
  switch (rule) {
    case Rule::kInit: case Rule::kFinalize: case Rule::kSessionInit: case Rule::kSessionFinalize: case Rule::kAbort:
      return lifecycle_.take(rule);
    case Rule::kCartShift: case Rule::kCartCoords: case Rule::kCartRank: case Rule::kCartGet:
    case Rule::kTopologyQuery: case Rule::kNeighborsQuery:
      return answer_topology_question(context_, entry);
    case Rule::kDimsCreate:
      if (context_.pass == Pass::kAnnotate) details_of(entry).grid = answer_dims_create(context_);
      return;
    case Rule::kOpenWindow: case Rule::kOpenFile:
      windows_and_files_.open(context_.comm().view);
      return order_.take(context_.comm());
    case Rule::kFreeRequest:
      persistent_.erase(context_.call[Role::kRequest].key());
      if (context_.pass == Pass::kCollect) requests_.free();
      return;
    case Rule::kCancel:
      if (context_.pass == Pass::kCollect) requests_.cancel();
      return;
    case Rule::kLostCalls:
      next_index_ += context_.call.call_count() - 1;
      if (!lifecycle_.finalized()) lose_calls(lost_call_of(context_.call));
      return;
    case Rule::kGroupOf: case Rule::kRemoteGroupOf: case Rule::kUseHandle:
      return spec.has(Role::kComm) ? void(context_.comm()) : windows_and_files_.touch();
    case Rule::kCommQuery: case Rule::kCommRemoteSize: return query_communicator();
    case Rule::kCommFree: return free_communicator();
    case Rule::kStart: return start(entry);
    case Rule::kProbe: return point_to_point_.probe();
    case Rule::kMatchedProbe: return point_to_point_.matched_probe();
    case Rule::kClose: return windows_and_files_.close();
    case Rule::kFileEnd: return windows_and_files_.end_split_access();
    case Rule::kFileSetView: return windows_and_files_.set_view(entry);
    case Rule::kFileGetView: return windows_and_files_.get_view();
    case Rule::kPack: return pack(entry);
    case Rule::kTypeCommit: return types_.commit();
    case Rule::kTypeFree: return types_.free();
    case Rule::kTypeQuery: return types_.query();
    case Rule::kTypeContents: return types_.get_contents();
    case Rule::kUnknownCall: return unknown_call(entry);
    default: return;  // the communicator simulator has done the rest
  }
  // clang-format on
}

void RankReplay::take_collective(CollectivePart& part) {
  HeldComm& comm = context_.needed_comm();
  size_collective(context_, types_, comm.view, order_.agreed(comm), part);
  order_.take(comm, part.digest);
}

void RankReplay::collective(Entry& entry) {
  take_collective(collective_);
  entry.transfer = collective_.transfer;
}

void RankReplay::make_persistent() {
  auto made = std::make_shared<Persistent>();
  made->init = &context_.call.spec();
  if (made->init->kind == Kind::kP2p) {
    made->envelope = point_to_point_.read_persistent();
  } else {
    take_collective(made->collective);
  }
  made->mystery =
      context_.reporter.failed() ? context_.worker.mystery(Code::kUnfollowed, "") : context_.mystery;
  const Value request = context_.call[Role::kRequest];
  if (!request.is_handle()) return void(context_.args.note_absence(Role::kRequest));
  persistent_[request.key()] = std::move(made);
  requests_.note_persistent(request);
}

void RankReplay::start_one(Value request, size_t part, Transfer& transfer) {
  const std::shared_ptr<Persistent>* found = request.is_handle() ? persistent_.find(request.key()) : nullptr;
  if (found == nullptr) {
    context_.meet_stray(part == 0 ? Role::kRequest : Role::kRequests, request, false);
    transfer.kind = Kind::kP2p;
    transfer.send_bytes = transfer.recv_bytes = Figure::unknown();
    // It may have been a send or a receive, unless a call that the tracer doesn't know made it.
    if (!context_.trace.run.unseen_calls) lose_calls(&context_.call.spec());
    return requests_.start(request, {context_.operation(part), 0, context_.call.spec().id});
  }
  const Persistent& started = **found;
  context_.depend_on(started.mystery);
  if (started.init->kind == Kind::kP2p)
    return point_to_point_.start(started.envelope, *started.init, request, part, transfer);
  transfer = started.collective.transfer;
  requests_.start(request, {context_.operation(part), 0, started.init->id});
}

void RankReplay::start(Entry& entry) {
  const Arguments& args = context_.args;
  Transfer& whole = entry.transfer;
  if (args.spec().has(Role::kRequest)) return start_one(args[Role::kRequest], 0, whole);
  const Figure count = args.length(Role::kCount);
  const std::optional<Value> requests = args.array(Role::kRequests, count);
  whole.kind = Kind::kP2p;
  whole.send_bytes = whole.recv_bytes = requests ? 0 : Figure::unknown();
  if (!requests) return lose_calls(&args.spec());
  std::vector<Transfer>& parts = details_of(entry).parts;
  parts.resize(count.value_or(static_cast<int64_t>(requests->size())));
  for (size_t i = 0; i < parts.size(); ++i) start_one((*requests)[i], i + 1, parts[i]);
  for (const Transfer& part : parts) {
    whole.kind = &part == parts.data() || part.kind == whole.kind ? part.kind : Kind::kMixed;
    whole.send_bytes = plus(whole.send_bytes, part.send_bytes);
    whole.recv_bytes = plus(whole.recv_bytes, part.recv_bytes);
  }
}

void RankReplay::construct_communicator(Entry& entry) {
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

  Details& details = details_of(entry);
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

void RankReplay::query_communicator() {
  const Record& call = context_.call;
  if (!call[Role::kComm].is_given()) return;
  const CommView& view = context_.comm().view;
  const Group& group = call.spec().rule == Rule::kCommRemoteSize ? *view.peers : *view.local;
  context_.reporter.check_recorded(Role::kSize, call[Role::kSize].figure(), group.size());
  context_.reporter.check_recorded(Role::kRank, call[Role::kRank].figure(), view.comm_rank);
}

void RankReplay::free_communicator() {
  const Value handle = context_.call[Role::kComm];
  if (!handle.is_given()) return;
  const HeldComm held = context_.comm();
  if (context_.comms().made().find(handle) != nullptr) {
    if (context_.comms().made().release(handle)) order_.close(held, true);
  } else if (held.view.comm->shared) {
    throw InvalidArgument(held.view.name() + " is predefined, and can't be freed");
  }
}

void RankReplay::pack(Entry& entry) {
  Envelope buffer;
  read_buffer(context_, types_, Role::kCount, Role::kDatatype, buffer);
  entry.transfer.count = buffer.count;
  entry.transfer.datatype = buffer.datatype;
  if (context_.pass == Pass::kAnnotate) details_of(entry).figures.emplace_back("packed_bytes", buffer.bytes);
}

void RankReplay::unknown_call(Entry& entry) {
  const Record& call = context_.call;
  const Mystery*& known = context_.worker.unknown_calls[key_of_label(call.name())];
  if (known == nullptr) known = context_.worker.mystery(Code::kUnfollowed, reason_for_strays(call));
  const Mystery* mystery = known;
  const auto has_any = [&](std::initializer_list<Role> roles) {
    return std::ranges::any_of(roles, [&](Role role) { return call[role].is_given(); });
  };
  context_.depend_on(context_.stray_handles = mystery);
  if (call[Role::kNewComm].is_handle()) construct_communicator(entry);
  if (call[Role::kNewType].is_handle()) types_.add_unknown(call[Role::kNewType], mystery);
  // With a buffer and nothing to build, it looks like a call that moves data.
  const bool has_buffer = has_any({Role::kSendCount, Role::kRecvCount}) ||
                          (has_any({Role::kCount}) && has_any({Role::kDatatype}));
  if (!has_buffer || has_any({Role::kNewType, Role::kNewComm, Role::kNewGroup})) return;
  entry.transfer.send_bytes = entry.transfer.recv_bytes = Figure::unknown();
  if (has_any({Role::kDest})) point_to_point_.sends.lose_track();
  if (has_any({Role::kSource})) point_to_point_.receives.lose_track();
  if (!has_any({Role::kDest, Role::kSource})) order_.lose_track();
}

/// `lost` is null if the calls could have been any.
void RankReplay::lose_calls(const CallSpec* lost) {
  const auto may_be = [&](std::initializer_list<Rule> rules) {
    return lost == nullptr || lost->rule == Rule::kStart ||
           std::ranges::find(rules, lost->rule) != rules.end();
  };
  if (may_be({Rule::kSend, Rule::kSendrecv, Rule::kCancel})) point_to_point_.sends.lose_track();
  if (may_be({Rule::kRecv, Rule::kSendrecv, Rule::kMatchedProbe, Rule::kCancel}))
    point_to_point_.receives.lose_track();
  if (lost == nullptr || lost->kind == Kind::kCollective || lost->structural) order_.lose_track();
  if (context_.stray_handles == nullptr) {
    context_.note_handle_change();
    context_.stray_handles = context_.worker.mystery(
        Code::kUnfollowed, "a handle appears that one of the calls missing from the trace may have made");
  }
}

/// Says once why something is null. That is an error only where it is the bytes sent.
void RankReplay::explain_gaps(const Transfer& transfer) {
  Reporter& reporter = context_.reporter;
  const bool is_error = transfer.send_bytes.is_unknown();
  const Mystery* mystery = context_.mystery;
  if (reporter.failed() || (mystery != nullptr && mystery->reason.empty())) return;
  if (mystery != nullptr) {
    return reporter.report(is_error ? Severity::kError : Severity::kWarning, mystery->code,
                           key_of_label(mystery->reason), [&] { return mystery->reason; });
  }
  reporter.report(Severity::kError, Code::kUnknownSize, 0, [&] {
    const bool world_unknown = transfer.kind == Kind::kCollective && !context_.trace.world_size.known();
    return std::string("the trace doesn't determine how many bytes this sends") +
           (world_unknown ? "; if it lacks only the size of the world, give that with --world-size" : "");
  });
}

ReceiveCensus RankReplay::count_receives() {
  RankReplay counting(context_.shared, context_.worker, context_.slot, Pass::kCount);
  Entry unused;
  counting.next(unused);
  return counting.point_to_point_.receives.take_census();
}

std::vector<Segment> RankReplay::collect() {
  Entry unused;
  next(unused);
  return point_to_point_.sends.finish();
}

void RankReplay::finish() {
  if (context_.pass == Pass::kCount) return;
  const bool whole = !lifecycle_.ended_early();
  const auto close = [&](const HeldComm& held) {
    order_.close(held, lifecycle_.finalized());
    if (context_.pass != Pass::kAnnotate || !held.made_at.known() || held.view.comm->mystery != nullptr)
      return;
    Diagnostic* first =
        context_.worker.log.count(Severity::kNote, Code::kNeverFreed, 1, context_.rank, held.made_at);
    if (first != nullptr)
      first->message = fmt::format("the communicator {} is never freed", held.view.name());
  };
  if (whole) {
    close(context_.comms().world());
    context_.comms().made().for_each_live(close);
  }
  if (context_.pass == Pass::kAnnotate) {
    if (whole) types_.report_leaks();
    return point_to_point_.receives.report_left_overs();
  }
  if (next_index_ > 0) first_pass_reporter_.move_to(next_index_ - 1, context_.cursor.file());
  lifecycle_.finish();
  requests_.finish();
  order_.finish();
  Correspondent& facts = context_.shared.post.correspondents[context_.slot];
  facts.sends_are_whole = point_to_point_.sends.are_whole() && !lifecycle_.may_go_on();
  facts.receives_are_whole = point_to_point_.receives.are_whole() && !lifecycle_.may_go_on();
}

}  // namespace mpitrace
