#pragma once

#include "replay/rank_context.h"

namespace mpitrace {

/// Sets `outcome` to what a `status` argument says. Copying a struct that was just filled stalls the CPU, so
/// the hot path fills them in place.
void read_status(Value status, const Arguments& args, Outcome& outcome);

/// Follows one rank's requests from start to completion, in the pass that collects outcomes.
class Requests {
 public:
  /// What is worth knowing of a request's end.
  enum class Purpose : uint8_t { kOther, kSend, kReceive, kFileRead };

  struct Request {
    OperationId operation = 0;
    uint32_t copies = 0;  ///< finished sends may share one handle
    uint16_t call_id = 0;
    Purpose purpose = Purpose::kOther;
    bool cancelled = false;
    // For saying what a deadlocked rank was waiting for. Negative if there is none to give.
    int32_t peer = -1;
    int32_t tag = -1;
  };

  /// `reporter` takes the diagnostics.
  Requests(RankContext& context, Reporter& reporter) : context_(context), reporter_(reporter) {}

  void start(Value handle, const Request& request) {
    if (context_.pass != Pass::kCollect) return;
    if (!handle.is_handle()) return start_without_handle(request.purpose, request.operation);
    Request& active = active_[handle.key()];
    if (active.purpose == Purpose::kReceive) leave_open(active.operation);
    active = {request.operation, active.copies + 1, request.call_id, request.purpose, false,
              request.peer,      request.tag};
  }
  /// A persistent request may be waited for while it isn't active.
  void note_persistent(Value handle) { persistent_[handle.key()] = true; }
  /// Files the `status` of the call at hand under an earlier operation, and returns it.
  Outcome add_status(OperationId operation);

  /// For any Wait or Test, and for MPI_Request_get_status, which leaves the request active.
  void complete(bool keeps_request);
  void cancel();
  void free();
  /// Such as " for MPI_Irecv (call 5, source 0, tag 7)", for a Wait that never came back.
  std::string describe_awaited();
  void finish();

 private:
  [[gnu::noinline]] void add_outcome(Outcome outcome, OperationId operation);
  [[gnu::noinline]] void start_without_handle(Purpose purpose, OperationId operation);
  void complete_one(Value handle, Value status, Role role, bool keeps_request);
  [[gnu::noinline]] void leave_open(OperationId operation);
  [[gnu::noinline]] void meet_stray(Value handle, Role role);

  RankContext& context_;
  Reporter& reporter_;
  FlatMap<Request> active_;
  FlatMap<bool> persistent_;
  bool lacks_handles_ = false;
};

}  // namespace mpitrace
