#include "replay/requests.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mpitrace {
namespace {

int32_t rank_or_tag_in(Value value) {
  const int64_t number = value.figure().value_or(-1);
  return number >= 0 && number <= INT32_MAX ? static_cast<int32_t>(number) : Outcome::kNotGiven;
}

}  // namespace

void read_status(Value status, const Arguments& args, Outcome& outcome) {
  outcome = {};
  if (status.size() != kStatusFieldCount) return;
  outcome.source = rank_or_tag_in(status[kStatusSource]);
  if (outcome.source < 0 && args.is(status[kStatusSource], Symbol::kProcNull))
    outcome.source = Outcome::kNoSource;
  outcome.tag = rank_or_tag_in(status[kStatusTag]);
  if (status[kStatusBytes].figure().value_or(-1) >= 0) outcome.bytes = status[kStatusBytes].figure();
  if (const Figure cancelled = status[kStatusCancelled].figure(); cancelled.known()) {
    outcome.cancel = *cancelled != 0 ? Outcome::Cancel::kWorked : Outcome::Cancel::kFailed;
  }
}

void Requests::add_outcome(Outcome outcome, OperationId operation) {
  outcome.operation = operation;
  if (context_.pass == Pass::kCollect && !outcome.says_nothing())
    context_.notes.outcomes.add(outcome, context_.shared.trace->spool);
}

Outcome Requests::add_status(OperationId operation) {
  Outcome outcome;
  read_status(context_.call[Role::kStatus], context_.args, outcome);
  add_outcome(outcome, operation);
  return outcome;
}

void Requests::start_without_handle(Purpose purpose, OperationId operation) {
  lacks_handles_ = true;
  if (purpose == Purpose::kReceive) leave_open(operation);
}

void Requests::leave_open(OperationId operation) {
  Outcome open;
  open.never_completed = true;
  add_outcome(open, operation);
}

void Requests::meet_stray(Value handle, Role role) {
  const Arguments args(context_.call, context_.shared.dialect, reporter_);
  if (!handle.is_given() || args.is(handle, Symbol::kRequestNull) ||
      persistent_.find(handle.key()) != nullptr)
    return;
  if (const Mystery* mystery = context_.stray_handles; mystery != nullptr && !mystery->reason.empty()) {
    reporter_.report(Severity::kWarning, mystery->code, key_of_label(mystery->reason),
                     [&] { return mystery->reason; });
  }
  // Threads may log a request's end after its handle has been given out again.
  const bool excused = context_.stray_handles != nullptr || lacks_handles_ ||
                       context_.shared.post.correspondents[context_.slot].threaded;
  if (!excused) report_bad_handle(reporter_, args, role, handle, false);
}

void Requests::complete_one(Value handle, Value status, Role role, bool keeps_request) {
  Request* request = handle.is_handle() ? active_.find(handle.key()) : nullptr;
  if (request == nullptr) return meet_stray(handle, role);
  if (status.is_given()) {
    Outcome outcome;
    read_status(status, context_.args, outcome);
    if (request->purpose >= Purpose::kReceive) add_outcome(outcome, request->operation);
    // The rest of a send's status is undefined, and so is this part unless it was cancelled.
    if (request->purpose == Purpose::kSend && outcome.cancel != Outcome::Cancel::kNotAsked &&
        request->cancelled) {
      auto& cancelled = context_.shared.post.correspondents[context_.slot].cancelled_sends;
      outcome.cancel == Outcome::Cancel::kWorked ? void(cancelled[request->operation] = outcome.cancel)
                                                 : cancelled.erase(request->operation);
    }
  }
  if (keeps_request) return;
  request->purpose = Purpose::kOther;
  if (--request->copies == 0) active_.erase(handle.key());
}

void Requests::complete(bool keeps_request) {
  const Record& call = context_.call;
  const CallSpec& spec = call.spec();
  if (spec.has(Role::kFlag)) {
    // With no flag recorded, only a status shows that a test succeeded.
    const bool has_status = call[Role::kStatus].size() > 0 || call[Role::kStatuses].size() > 0;
    if (call[Role::kFlag].figure().value_or(has_status ? 1 : 0) == 0) return;
  }
  if (spec.has(Role::kRequest))
    return complete_one(call[Role::kRequest], call[Role::kStatus], Role::kRequest, keeps_request);

  const Value requests = call[Role::kRequests];
  const Value statuses = call[Role::kStatuses];
  const auto complete_at = [&](Figure position, Value status) {
    if (position.value_or(-1) >= 0)
      complete_one(requests.at(*position), status, Role::kRequests, keeps_request);
  };
  const auto length = [&](Value array, Role given) {
    return std::min(static_cast<int64_t>(array.size()), call[given].figure().value_or(INT64_MAX));
  };
  if (spec.has(Role::kIndex)) return complete_at(call[Role::kIndex].figure(), call[Role::kStatus]);
  if (spec.has(Role::kIndices)) {
    const Value indices = call[Role::kIndices];
    for (int64_t i = 0; i < length(indices, Role::kOutCount); ++i)
      complete_at(indices[i].figure(), statuses.at(i));
    return;
  }
  for (int64_t i = 0, count = length(requests, Role::kCount); i < count; ++i) complete_at(i, statuses.at(i));
}

void Requests::cancel() {
  const Value handle = context_.call[Role::kRequest];
  Request* request = handle.is_handle() ? active_.find(handle.key()) : nullptr;
  if (request == nullptr) return meet_stray(handle, Role::kRequest);
  request->cancelled = true;
  Outcome asked;
  asked.cancel = Outcome::Cancel::kAsked;
  if (request->purpose == Purpose::kReceive) add_outcome(asked, request->operation);
  if (request->purpose == Purpose::kSend) {
    context_.shared.post.correspondents[context_.slot].cancelled_sends[request->operation] = asked.cancel;
  }
}

void Requests::free() {
  const Value handle = context_.call[Role::kRequest];
  const Request* request = handle.is_handle() ? active_.find(handle.key()) : nullptr;
  if (request != nullptr && request->purpose == Purpose::kReceive) leave_open(request->operation);
  complete_one(handle, Value(), Role::kRequest, false);
  persistent_.erase(handle.key());
}

std::string Requests::describe_awaited() {
  constexpr size_t kMostNamed = 4;
  const Value list = context_.call[Role::kRequests];
  std::vector<std::string> awaited;
  for (size_t i = 0; i < std::max<size_t>(1, list.size()) && awaited.size() < kMostNamed; ++i) {
    const Value handle = list.is_array() ? list.at(i) : context_.call[Role::kRequest];
    const Request* request = handle.is_handle() ? active_.find(handle.key()) : nullptr;
    if (request == nullptr) continue;
    std::string text =
        fmt::format("{} (call {}", call_table()[request->call_id].name, request->operation >> 32);
    if (request->peer >= 0)
      text += fmt::format(", {} {}", request->purpose == Purpose::kSend ? "dest" : "source", request->peer);
    if (request->tag >= 0) text += fmt::format(", tag {}", request->tag);
    awaited.push_back(text + ")");
  }
  return awaited.empty() ? "" : fmt::format(" for {}", fmt::join(awaited, ", "));
}

void Requests::finish() {
  active_.for_each([&](uint64_t /*handle*/, const Request& request) {
    if (request.purpose == Purpose::kReceive) leave_open(request.operation);
  });
  context_.notes.outcomes.finish(context_.shared.trace->spool);
}

}  // namespace mpitrace
