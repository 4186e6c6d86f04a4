#include "replay/communicators/communicator.h"

namespace mpitrace {
namespace {

/// A long chain of constructors would make names quadratic, so a long parent's name is hashed.
std::string child_name(const std::string& parent, std::string_view step) {
  constexpr size_t kLongestParent = 96;
  if (parent.size() <= kLongestParent) return parent + "/" + std::string(step);
  uint64_t hash = 0;
  for (const char letter : parent) hash = mix_bits(hash, static_cast<unsigned char>(letter));
  return fmt::format("{:016x}/{}", hash, step);
}

}  // namespace

std::optional<Neighbours> Topology::neighbours(Figure comm_rank, int32_t world_rank) const {
  if (comm_rank.known() && *comm_rank < size().value_or(0) && periods_known) {
    return grid ? grid->neighbours(*comm_rank) : graph->neighbours(*comm_rank);
  }
  const auto found = distributed.find(world_rank);
  return found != distributed.end() ? std::optional(found->second) : std::nullopt;
}

CommunicatorPool::CommunicatorPool(const Trace& trace) {
  for (const int32_t& rank : trace.ranks) lone_ranks_.push_back(Group::of({&rank, 1}));
  add({nullptr, {intern(Group::world(trace.world_size)), nullptr}, nullptr}, nullptr, "MPI_COMM_WORLD");
  add({nullptr, {intern(Group()), nullptr}, nullptr, false}, nullptr, "(unknown)");
  identities_.push_back({static_cast<uint32_t>(identities_.size()), "MPI_COMM_SELF", 1});
}

const Group* CommunicatorPool::intern(Group group) {
  const uint64_t hash = group.hash();
  for (auto [same_hash, end] = groups_.equal_range(hash); same_hash != end; ++same_hash) {
    if (same_hash->second == group) return &same_hash->second;
  }
  return &groups_.emplace(hash, std::move(group))->second;
}

const Mystery* CommunicatorPool::intern(std::string reason) {
  Mystery& mystery = mysteries_[reason];
  mystery.reason = std::move(reason);
  return &mystery;
}

const Communicator& CommunicatorPool::add(Communicator communicator, const Communicator* parent,
                                          std::string_view step) {
  const Figure size =
      plus(communicator.groups[0]->size(), communicator.is_inter() ? communicator.groups[1]->size() : 0);
  communicator.identity = &identities_.emplace_back(
      CommIdentity{static_cast<uint32_t>(identities_.size()),
                   parent != nullptr ? child_name(parent->identity->name, step) : std::string(step), size});
  return communicators_.emplace_back(std::move(communicator));
}

}  // namespace mpitrace
