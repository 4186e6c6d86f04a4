#pragma once

#include "replay/communicators/communicator.h"
#include "replay/handle_table.h"

namespace mpitrace {

/// A communicator that one rank holds.
struct HeldComm {
  CommView view;
  int64_t calls = 0;  ///< how many that the user of the table counts have been made on it
  Figure made_at;     ///< the constructor's index, if the trace has it
};

/// One rank's communicator handles.
class CommTable {
 public:
  CommTable(const CommunicatorPool& pool, int32_t rank, size_t slot)
      : self_comm_(pool.self(slot)),
        self_{{self_comm_, 0, rank}, 0, {}},
        world_{{pool.world(), 0, rank}, 0, {}} {}
  CommTable(const CommTable&) = delete;

  /// Null for a handle that isn't live.
  HeldComm* find(Value handle, const Arguments& args, bool raw_handles) {
    if (handle.is(Symbol::kCommWorld)) return &world_;
    if (HeldComm* held = made_.find(handle)) return held;
    if (handle.is_integer() && (!raw_handles || made_.lifetimes(handle) > 0)) return nullptr;
    if (args.is(handle, Symbol::kCommWorld)) return &world_;
    return args.is(handle, Symbol::kCommSelf) ? &self_ : nullptr;
  }

  HeldComm& world() { return world_; }
  HandleTable<HeldComm>& made() { return made_; }
  /// Names a handle that no recorded call made, the same way in every pass over the rank.
  KeyPair stray_key(Value handle) const { return {handle.key(), made_.lifetimes(handle)}; }

 private:
  Communicator self_comm_;
  HeldComm self_;
  HeldComm world_;
  HandleTable<HeldComm> made_;
};

}  // namespace mpitrace
