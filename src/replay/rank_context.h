#pragma once

#include "replay/communicators/comm_table.h"
#include "replay/shared_replay.h"

namespace mpitrace {

/// One rank is replayed more than once, by the same code.
enum class Pass : uint8_t {
  kCollect,   ///< posts its messages and digests, and learns how its requests ended
  kCount,     ///< counts its receives, where a ReceiveCensus is needed
  kAnnotate,  ///< makes its entries
};

/// The rank and the call that the parts of a RankReplay work on.
class RankContext {
 public:
  RankContext(SharedReplay& replay, Worker& own_worker, size_t own_slot, Pass own_pass);

  SharedReplay& shared;
  const Trace& trace;
  Worker& worker;
  const size_t slot;
  const int32_t rank;
  const Pass pass;
  RankNotes& notes;

  RecordCursor cursor;
  Record call;
  Reporter reporter;  ///< muted in all passes but kAnnotate
  const Arguments args;
  /// Set while a handle may have come from a call that the replay didn't see.
  const Mystery* stray_handles = nullptr;
  /// What kept the call at hand from being known in full.
  const Mystery* mystery = nullptr;

  OperationId operation(size_t part = 0) const {
    return join_keys(reporter.index(), static_cast<int64_t>(part));
  }
  /// While this stays the same, a record at one address has one meaning.
  uint64_t era() const { return handle_changes_ - cursor.segments_left(); }
  void note_handle_change() { ++handle_changes_; }
  void depend_on(const Mystery* cause) {
    if (cause != nullptr && mystery == nullptr) mystery = cause;
  }

  /// The call's communicator. For a bad handle it reports that, and gives one that is barely known.
  HeldComm& comm() {
    HeldComm* held = comms_.find(call[Role::kComm], args, trace.run.raw_handles);
    return held != nullptr ? *held : stray_comm();
  }
  /// As comm(), for a call whose result depends on it.
  HeldComm& needed_comm() {
    HeldComm& held = comm();
    depend_on(held.made_at.is_unknown() ? stray_handles : held.view.comm->mystery);
    return held;
  }
  CommTable& comms() { return comms_; }
  /// Reports a handle that isn't live, unless an unseen call may have made it.
  void meet_stray(Role role, Value handle, bool was_freed, bool suggest_impl = false,
                  const LiveLabels& live_labels = {});

 private:
  HeldComm& stray_comm();

  uint64_t handle_changes_ = 0;
  CommTable comms_;
  HeldComm unknown_comm_;
};

}  // namespace mpitrace
