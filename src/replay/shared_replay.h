#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "mpitrace/replay/replay.h"
#include "replay/communicators/simulator.h"
#include "replay/matching/collective_ledger.h"
#include "replay/matching/inbox.h"
#include "support/parallel.h"

namespace mpitrace {

/// A datatype, which outlives its handle for as long as a parent or a file view needs it.
struct Datatype {
  Layout layout;
  const Label* name = nullptr;
  const Label* recipe = nullptr;
  const Mystery* mystery = nullptr;
  bool is_predefined = false;
  uint64_t birth = 0;  ///< names it the same way in every pass over its rank
  std::vector<std::shared_ptr<Datatype>> members;

  Datatype() = default;
  Datatype(const Datatype&) = default;
  ~Datatype();
};

/// What the first pass over a rank leaves for the later ones.
struct RankNotes {
  Outcomes outcomes;
  FlatMap<Layout> recorded_layouts;  ///< by Datatype::birth, where queries told what the replay couldn't
};

/// What one thread keeps from rank to rank.
struct alignas(kCacheLine) Worker {
  const Label* label(std::string_view text) { return label(key_of_label(text), text); }
  const Label* label(uint64_t key, std::string_view text) {
    const Label*& found = label_of_key[key];
    if (found == nullptr)
      found = &labels.emplace_back(Label{static_cast<uint32_t>(labels.size()), std::string(text)});
    return found;
  }
  const Mystery* mystery(Code code, std::string reason) {
    Mystery& found = mysteries[reason];
    found = {code, std::move(reason)};
    return &found;
  }

  std::deque<Label> labels;
  FlatMap<const Label*> label_of_key;
  std::unordered_map<std::string, Mystery> mysteries;
  FlatMap<const Mystery*> unknown_calls;                    ///< by name, since finding a hint for one is slow
  std::vector<std::shared_ptr<Datatype>> predefined_types;  ///< as in basic_types(); made when first needed
  std::map<std::vector<int64_t>, std::pair<Dims, Dims>> dims_answers;
  DiagnosticLog log;
  int64_t earliest = INT64_MAX;
  int64_t latest = INT64_MIN;
};

/// All that the ranks of a replay share. Lists by rank follow Trace::ranks.
struct SharedReplay {
  SharedReplay(std::shared_ptr<Trace> owned, const ReplayOptions& given)
      : trace(std::move(owned)),
        options(given),
        dialect(trace->implementation, trace->fitting),
        pool(*trace),
        notes(trace->ranks.size()),
        workers(trace->options.threads) {}

  std::shared_ptr<Trace> trace;
  ReplayOptions options;
  Dialect dialect;
  CommunicatorPool pool;
  std::vector<RankCommunicators> communicators;
  std::vector<RankNotes> notes;
  PostOffice post;
  CollectiveLedger ledger;
  DiagnosticLog log;  ///< from before the rounds
  std::vector<Worker> workers;
};

}  // namespace mpitrace
