#include "mpitrace/replay/replay.h"

#include "replay/rank_replay.h"
#include "replay/trace_notices.h"

namespace mpitrace {

RankEntries::RankEntries(std::unique_ptr<RankReplay> replay) : replay_(std::move(replay)) {}
RankEntries::RankEntries(RankEntries&&) noexcept = default;
RankEntries& RankEntries::operator=(RankEntries&&) noexcept = default;
RankEntries::~RankEntries() = default;

bool RankEntries::next(Entry& entry) { return replay_->next(entry); }

Replay::Replay(std::shared_ptr<Trace> trace, const ReplayOptions& options)
    : shared_(std::make_unique<SharedReplay>(std::move(trace), options)) {
  SharedReplay& shared = *shared_;
  const size_t rank_count = ranks().size();
  start_round("matching");
  shared.log = shared.trace->problems;
  add_trace_notices(*shared.trace, shared.dialect, shared.log);
  shared.communicators = simulate_communicators(*shared.trace, shared.dialect, shared.pool, shared.log);
  shared.ledger.resize(shared.pool.size());
  shared.post.correspondents.resize(rank_count);

  std::vector<std::vector<Segment>> messages(rank_count);
  parallel_for(rank_count, threads(), [&](size_t slot, unsigned worker) {
    messages[slot] = RankReplay(shared, shared.workers[worker], slot, Pass::kCollect).collect();
  });
  shared.post.messages = ShardIndex(std::move(messages));
  for (size_t slot = 0; slot < rank_count; ++slot) {
    if (!shared.post.correspondents[slot].sends_are_whole) shared.post.open_senders.push_back(ranks()[slot]);
  }
  for (Worker& worker : shared.workers) shared.log.merge(std::exchange(worker.log, {}));
}

Replay::~Replay() = default;

const ReplayOptions& Replay::options() const { return shared_->options; }
std::span<const int32_t> Replay::ranks() const { return shared_->trace->ranks; }
Figure Replay::world_size() const { return shared_->trace->world_size; }
const Implementation* Replay::implementation() const { return shared_->dialect.named(); }
unsigned Replay::threads() const { return shared_->trace->options.threads; }

std::pair<Figure, Figure> Replay::time_range() const {
  int64_t earliest = INT64_MAX;
  int64_t latest = INT64_MIN;
  for (const Worker& worker : shared_->workers) {
    earliest = std::min(earliest, worker.earliest);
    latest = std::max(latest, worker.latest);
  }
  if (earliest > latest) return {};
  return {earliest, latest};
}

void Replay::start_round(const char* stage) {
  for (Worker& worker : shared_->workers) worker.log = {};
  if (Progress* progress = shared_->trace->options.progress)
    progress->start(stage, decoded_words(*shared_->trace));
}

RankEntries Replay::entries_of(int32_t rank, unsigned worker) {
  const std::optional<size_t> slot = shared_->trace->slot_of(rank);
  if (!slot) throw Error(fmt::format("the trace has no rank {}", rank));
  return RankEntries(
      std::make_unique<RankReplay>(*shared_, shared_->workers.at(worker), *slot, Pass::kAnnotate));
}

DiagnosticLog Replay::diagnostics() const {
  DiagnosticLog log = shared_->log;
  for (const Worker& worker : shared_->workers) log.merge(worker.log);
  return log;
}

std::vector<Diagnostic> Replay::located(const DiagnosticLog& log) const {
  std::vector<Diagnostic> list = log.list();
  for (Diagnostic& diagnostic : list) locate(*shared_->trace, diagnostic);
  return list;
}

}  // namespace mpitrace
