#include "replay/matching/collective_ledger.h"

#include <tuple>

namespace mpitrace {

static_assert(sizeof(Digest) <= 32);

void Digest::merge(const Digest& other) {
  if (arrivals == 0) {
    *this = other;
    return;
  }
  const auto precedence = [](const Digest& d) {
    return std::tuple(!d.block_bytes.known(), d.root == kNoRoot, d.world_rank);
  };
  Digest merged = precedence(other) < precedence(*this) ? other : *this;
  merged.balance = balance + other.balance;
  merged.arrivals = arrivals + other.arrivals;
  merged.balance_known =
      balance_known && other.balance_known && call_id == other.call_id && root == other.root;
  *this = merged;
}

void CollectiveLedger::post(std::span<const Posting> postings) {
  Digest nobody;
  nobody.arrivals = 0;
  const std::lock_guard lock(mutex_);
  for (const Posting& posting : postings) {
    auto& pages = accounts_[posting.comm_id].pages;
    const auto sequence = static_cast<size_t>(posting.sequence);
    if (pages.size() <= sequence / kPage) pages.resize(sequence / kPage + 1);
    std::vector<Digest>& page = pages[sequence / kPage];
    if (page.size() <= sequence % kPage) page.resize(sequence % kPage + 1, nobody);
    page[sequence % kPage].merge(posting.digest);
  }
}

void CollectiveLedger::post_end(uint32_t comm_id, const Shortfall& end) {
  const std::lock_guard lock(mutex_);
  Shortfall& least = accounts_[comm_id].shortfall;
  if (std::pair(end.calls, end.world_rank) < std::pair(least.calls, least.world_rank)) least = end;
}

const Digest* CollectiveLedger::find(uint32_t comm_id, int64_t sequence) const {
  const auto& pages = accounts_[comm_id].pages;
  const size_t page = static_cast<size_t>(sequence) / kPage;
  const size_t place = static_cast<size_t>(sequence) % kPage;
  return page < pages.size() && place < pages[page].size() && pages[page][place].arrivals > 0
             ? &pages[page][place]
             : nullptr;
}

}  // namespace mpitrace
