#include "replay/collective_order.h"

namespace mpitrace {

const Digest* CollectiveOrder::agreed(const HeldComm& comm) const {
  const bool merged = context_.pass != Pass::kCollect && is_checked(comm);
  return merged ? context_.shared.ledger.find(comm.view.comm->identity->id, comm.calls) : nullptr;
}

void CollectiveOrder::take(HeldComm& comm, Digest digest) {
  const Digest* merged = agreed(comm);
  const int64_t sequence = comm.calls++;
  digest.world_rank = context_.rank;
  digest.call_id = context_.call.spec().plain_id;
  if (merged != nullptr) compare(comm, sequence, digest, *merged);
  if (context_.pass != Pass::kCollect || !is_checked(comm)) return;
  postings_.push_back({comm.view.comm->identity->id, sequence, digest});
  constexpr size_t kPostingsPerLock = 1024;
  if (postings_.size() == kPostingsPerLock) finish();
}

void CollectiveOrder::take_collective(TypeRegistry& types, CollectivePart& part) {
  HeldComm& comm = context_.needed_comm();
  size_collective(context_, types, comm.view, agreed(comm), part);
  take(comm, part.digest);
}

void CollectiveOrder::compare(const HeldComm& comm, int64_t sequence, const Digest& own,
                              const Digest& agreed) {
  const CommIdentity& identity = *comm.view.comm->identity;
  const auto report = [&](Severity severity, Role aspect, const auto& difference) {
    context_.reporter.report(severity, Code::kCollectiveMismatch, static_cast<uint64_t>(aspect), [&] {
      return fmt::format("in collective {} on {}, {}", sequence + 1, identity.name, difference());
    });
  };
  const CollectiveLedger::Shortfall& shortfall = context_.shared.ledger.shortfall(identity.id);
  if (own.call_id != agreed.call_id) {
    report(Severity::kError, Role::kName, [&] {
      return fmt::format("rank {} calls {}", agreed.world_rank, call_table()[agreed.call_id].name);
    });
  } else if (own.root != agreed.root && own.root != Digest::kNoRoot && agreed.root != Digest::kNoRoot) {
    report(Severity::kError, Role::kRoot, [&] {
      return fmt::format("root is {}, but rank {} has {}", own.root, agreed.world_rank, agreed.root);
    });
  } else if (contradict(own.block_bytes, agreed.block_bytes)) {
    report(Severity::kError, Role::kSize, [&] {
      return fmt::format("this rank gives {} bytes, but rank {} gives {}", *own.block_bytes,
                         agreed.world_rank, *agreed.block_bytes);
    });
  } else if (agreed.balance != 0 && agreed.balance_known && own.balance_known &&
             identity.size == agreed.arrivals && agreed.world_rank == context_.rank) {
    report(Severity::kError, Role::kSendCounts,
           [] { return "the byte counts that the ranks send aren't those that their peers expect"; });
  } else if (sequence == shortfall.calls) {
    // A trace without MPI_Finalize may just be an excerpt.
    report(shortfall.finalized ? Severity::kError : Severity::kWarning, Role::kRank,
           [&] { return fmt::format("rank {} never takes part", shortfall.world_rank); });
  }
}

void CollectiveOrder::close(const HeldComm& comm, bool deliberately) {
  if (context_.pass != Pass::kCollect || !is_checked(comm)) return;
  context_.shared.ledger.post_end(comm.view.comm->identity->id, {comm.calls, context_.rank, deliberately});
}

void CollectiveOrder::finish() {
  if (!postings_.empty()) context_.shared.ledger.post(postings_);
  postings_.clear();
}

}  // namespace mpitrace
