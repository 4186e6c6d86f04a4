#pragma once

#include "replay/collective_bytes.h"

namespace mpitrace {

/// Checks that one rank's collectives agree with the other ranks'. The first pass posts each one's
/// digest, and a later pass compares it with the merged one.
class CollectiveOrder {
 public:
  explicit CollectiveOrder(RankContext& context) : context_(context) {}

  /// Sizes the collective at hand, and takes it.
  void take_collective(TypeRegistry& types, CollectivePart& part);
  /// Takes the call at hand as the next collective on `comm`.
  void take(HeldComm& comm, Digest digest = {});
  /// This rank makes no more calls on `comm`.
  void close(const HeldComm& comm, bool deliberately);
  /// From here on, a collective that the trace lacks may have shifted this rank's count.
  void lose_track() { lost_track_ = true; }
  void finish();

 private:
  /// The merged digest of the next collective on `comm`, or null.
  const Digest* agreed(const HeldComm& comm) const;
  bool is_checked(const HeldComm& comm) const {
    return !lost_track_ && comm.view.comm->shared && comm.view.comm->identity->size != 1;
  }
  void compare(const HeldComm& comm, int64_t sequence, const Digest& own, const Digest& agreed);

  RankContext& context_;
  std::vector<CollectiveLedger::Posting> postings_;
  bool lost_track_ = false;
};

}  // namespace mpitrace
