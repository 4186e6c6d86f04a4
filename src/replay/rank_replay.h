#pragma once

#include "replay/communicator_calls.h"
#include "replay/lifecycle.h"
#include "replay/persistent_requests.h"
#include "replay/windows_and_files.h"

namespace mpitrace {

/// One pass over one rank's calls. It hands each call to the part that knows its rule.
class RankReplay {
 public:
  RankReplay(SharedReplay& shared, Worker& worker, size_t slot, Pass pass);

  /// Runs on to the next call that has an entry. False once the rank has ended.
  [[gnu::flatten]] bool next(Entry& entry);
  /// Runs the whole of the first pass, and returns the rank's messages.
  std::vector<Segment> collect();

 private:
  void run_call(Entry& entry);
  [[gnu::noinline]] void run_rare_call(Entry& entry);
  void note_for_later_passes();
  void collective(Entry& entry);
  void pack(Entry& entry);
  void unknown_call(Entry& entry);
  void lose_calls(const CallSpec* lost);
  [[gnu::noinline]] void explain_gaps(const Transfer& transfer);
  ReceiveCensus count_receives();
  [[gnu::noinline]] void finish();

  RankContext context_;

  int64_t next_index_ = 0;
  bool finished_ = false;
  Reporter first_pass_reporter_;  // for what only that pass follows
  TypeRegistry types_;
  Requests requests_;
  Outcomes::Reader outcomes_;
  PointToPoint point_to_point_;
  CollectiveOrder order_;
  CommunicatorCalls communicators_;
  PersistentRequests persistent_;
  WindowsAndFiles windows_and_files_;
  Lifecycle lifecycle_;
  CollectivePart collective_;  // the last one, whose inflows its entry points to
  std::optional<uint64_t> thread_;
};

}  // namespace mpitrace
