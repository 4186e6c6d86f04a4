#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "mpitrace/support/figure.h"

namespace mpitrace {

/// What ranks must agree on in one collective. Merged, it stands for all that took part.
struct Digest {
  static constexpr int32_t kNoRoot = -1;

  Figure block_bytes;    ///< where every rank must give the same
  uint64_t balance = 0;  ///< a weighted sum of what is sent less what is expected; 0 over all ranks
  int32_t root = kNoRoot;
  int32_t world_rank = 0;  ///< whose call, root and block these are
  int32_t arrivals = 1;
  uint16_t call_id = 0;
  bool balance_known = true;

  /// The result doesn't depend on the order of merging.
  void merge(const Digest& other);
};

/// One digest for each collective of each communicator, however many ranks took part.
class CollectiveLedger {
 public:
  struct Posting {
    uint32_t comm_id = 0;
    int64_t sequence = 0;
    Digest digest;
  };
  /// The member that ended after the fewest collectives.
  struct Shortfall {
    int64_t calls = INT64_MAX;
    int32_t world_rank = 0;
    bool finalized = false;
  };

  void resize(size_t communicators) { accounts_.resize(communicators); }

  // Any thread may post. Reading starts when all have finished.
  void post(std::span<const Posting> postings);
  void post_end(uint32_t comm_id, const Shortfall& end);

  const Digest* find(uint32_t comm_id, int64_t sequence) const;
  const Shortfall& shortfall(uint32_t comm_id) const { return accounts_[comm_id].shortfall; }

 private:
  static constexpr size_t kPage = 4096;  // so that growing never doubles the memory
  struct Account {
    std::vector<std::vector<Digest>> pages;
    Shortfall shortfall;
  };

  std::mutex mutex_;
  std::vector<Account> accounts_;
};

}  // namespace mpitrace
