#pragma once

#include <memory>
#include <span>
#include <vector>

#include "mpitrace/replay/entry.h"
#include "mpitrace/trace/diagnostic.h"
#include "mpitrace/trace/load.h"

namespace mpitrace {

struct ReplayOptions {
  /// Says where each collective's received bytes come from, in Transfer::inflows.
  bool inflows = false;
};

class RankReplay;
struct SharedReplay;

/// One rank's entries, in order.
class RankEntries {
 public:
  explicit RankEntries(std::unique_ptr<RankReplay> replay);
  RankEntries(RankEntries&&) noexcept;
  RankEntries& operator=(RankEntries&&) noexcept;
  ~RankEntries();

  /// False after the last.
  bool next(Entry& entry);

 private:
  std::unique_ptr<RankReplay> replay_;
};

/// Replays a trace. Making one does all the work that crosses ranks; after that each rank's entries
/// can be walked on their own, in any order and on any thread.
class Replay {
 public:
  explicit Replay(std::shared_ptr<Trace> trace, const ReplayOptions& options = {});
  ~Replay();

  const ReplayOptions& options() const;
  /// The ranks in the trace, ascending.
  std::span<const int32_t> ranks() const;
  Figure world_size() const;
  /// Null if none was named.
  const Implementation* implementation() const;
  /// The earliest and latest time of an entry, in nanoseconds, if any has one.
  std::pair<Figure, Figure> time_range() const;
  unsigned threads() const;

  /// Starts a round of walks, forgetting what an earlier round found.
  void start_round(const char* stage);
  /// Each thread that walks at the same time needs its own `worker`, below threads().
  RankEntries entries_of(int32_t rank, unsigned worker = 0);
  /// Whole once each rank has been walked to its end in this round.
  DiagnosticLog diagnostics() const;
  /// The list of a log, with each file and line filled in.
  std::vector<Diagnostic> located(const DiagnosticLog& log) const;

 private:
  std::unique_ptr<SharedReplay> shared_;
};

}  // namespace mpitrace
