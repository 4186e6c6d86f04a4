#include "report/entries/entry_writer.h"

#include <optional>

#include "support/parallel.h"

namespace mpitrace {
namespace {

/// Few enough to stay in the cache between the replay and the formatting.
constexpr size_t kMostEntriesOfBatch = 512;

struct Batch {
  std::vector<Entry> entries;
  size_t count = 0;
  TextBuffer text;
};

/// All ranks' entries, one rank after another.
class EntrySource {
 public:
  EntrySource(Replay& replay, const Filter& filter)
      : replay_(replay), filter_(filter), ranks_left_(replay.ranks()) {}

  bool fill(Batch& batch) {
    constexpr size_t kMostParts = 4096;
    batch.count = 0;
    for (size_t parts = 0; batch.count < kMostEntriesOfBatch && parts < kMostParts;) {
      if (batch.count == batch.entries.size()) batch.entries.emplace_back();
      Entry& entry = batch.entries[batch.count];
      if (!next(entry)) break;
      if (!filter_.is_empty() && !filter_.admits(entry)) continue;
      parts += entry.operations().size();
      ++batch.count;
    }
    return batch.count > 0;
  }

 private:
  bool next(Entry& entry) {
    while (!rank_ || !rank_->next(entry)) {
      rank_.reset();
      if (ranks_left_.empty()) return false;
      rank_ = replay_.entries_of(ranks_left_.front());
      ranks_left_ = ranks_left_.subspan(1);
    }
    return true;
  }

  Replay& replay_;
  const Filter& filter_;
  std::span<const int32_t> ranks_left_;
  std::optional<RankEntries> rank_;
};

}  // namespace

// Spelling an entry costs more than replaying it, so one thread at a time replays while the others spell.
void write_entries(Replay& replay, const Filter& filter, std::unique_ptr<EntryFormat> (*make_format)(),
                   const TextSink& sink) {
  replay.start_round("writing");
  EntrySource source(replay, filter);
  std::vector<std::unique_ptr<EntryFormat>> formats(replay.threads());
  std::vector<Batch> batches;
  ordered_pipeline(
      replay.threads(), batches, [&](Batch& batch) { return source.fill(batch); },
      [&](Batch& batch, unsigned worker) {
        if (!formats[worker]) formats[worker] = make_format();
        batch.text.clear();
        formats[worker]->put(std::span(batch.entries).first(batch.count), batch.text);
      },
      [&](const Batch& batch) { sink(batch.text.text()); });
}

}  // namespace mpitrace
