#pragma once

#include "replay/requests.h"

namespace mpitrace {

/// Follows a rank from MPI_Init to its end, and says how it ended.
class Lifecycle {
 public:
  Lifecycle(RankContext& context, Reporter& reporter) : context_(context), reporter_(reporter) {}

  /// For the calls that start and end MPI.
  void take(Rule rule);
  [[gnu::noinline]] void never_returned(Requests& requests);
  /// For a tracer that was told not to record MPI_Finalize.
  void excuse_end() { --open_; }
  /// Reports a rank that is cut off.
  void finish();

  bool finalized() const { return finalized_; }
  /// Whether the rank may have made calls after the last in the trace.
  bool may_go_on() const { return open_ > 0 && !stopped_; }
  bool ended_early() const { return open_ > 0 || stopped_; }

 private:
  RankContext& context_;
  Reporter& reporter_;
  int64_t open_ = 0;  // the world model, and each session
  bool initialized_ = false;
  bool finalized_ = false;
  bool stopped_ = false;
};

}  // namespace mpitrace
