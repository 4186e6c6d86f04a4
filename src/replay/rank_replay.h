#pragma once

#include "replay/collective_bytes.h"
#include "replay/collective_order.h"
#include "replay/lifecycle.h"
#include "replay/point_to_point.h"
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
  /// What an `_init` call leaves for each start.
  struct Persistent {
    const CallSpec* init = nullptr;
    const Mystery* mystery = nullptr;
    Envelope envelope;
    CollectivePart collective;
  };

  void run_call(Entry& entry);
  [[gnu::noinline]] void run_rare_call(Entry& entry);
  void note_for_later_passes();
  void collective(Entry& entry);
  void take_collective(CollectivePart& part);
  [[gnu::noinline]] void make_persistent();
  void start(Entry& entry);
  void start_one(Value request, size_t part, Transfer& transfer);
  void construct_communicator(Entry& entry);
  void query_communicator();
  void free_communicator();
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
  WindowsAndFiles windows_and_files_;
  Lifecycle lifecycle_;
  FlatMap<std::shared_ptr<Persistent>> persistent_;
  CollectivePart collective_;  // the last one, whose inflows its entry points to
  size_t constructed_ = 0;
  std::optional<uint64_t> thread_;
};

}  // namespace mpitrace
