#include "replay/rank_context.h"

namespace mpitrace {

RankContext::RankContext(SharedReplay& replay, Worker& own_worker, size_t own_slot, Pass own_pass)
    : shared(replay),
      trace(*replay.trace),
      worker(own_worker),
      slot(own_slot),
      rank(trace.ranks[slot]),
      pass(own_pass),
      notes(replay.notes[slot]),
      cursor(trace.spool, trace.calls.segments_of(rank),
             pass == Pass::kCount ? nullptr : trace.options.progress),
      reporter(trace, rank, call, pass == Pass::kAnnotate ? &worker.log : nullptr),
      args(call, replay.dialect, reporter),
      comms_(replay.pool, rank, slot),
      unknown_comm_{{replay.pool.unknown(), 0, rank}, 0, {}} {}

void RankContext::meet_stray(Role role, Value handle, bool was_freed, bool suggest_impl,
                             const LiveLabels& live_labels) {
  if (stray_handles != nullptr && handle.is_handle() && !handle.is_symbol()) return depend_on(stray_handles);
  if (handle.is_absent() && role != Role::kSendType && role != Role::kRecvType && role != Role::kDatatype) {
    args.note_absence(role);
    return;
  }
  report_bad_handle(reporter, args, role, handle, was_freed,
                    suggest_impl && shared.dialect.named() == nullptr, live_labels);
}

HeldComm& RankContext::stray_comm() {
  const Value handle = call[Role::kComm];
  meet_stray(Role::kComm, handle, comms_.made().lifetimes(handle) > 0, true);
  if (!handle.is_handle() || handle.is_symbol()) return unknown_comm_;
  const CommView* answered = shared.communicators[slot].strays.find(comms_.stray_key(handle));
  return comms_.made().bind(handle,
                            {answered != nullptr ? *answered : unknown_comm_.view, 0, Figure::unknown()});
}

}  // namespace mpitrace
