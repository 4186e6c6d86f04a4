#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>

#include "mpitrace/mpi/topology.h"
#include "mpitrace/replay/entry.h"
#include "replay/reporter.h"

namespace mpitrace {

/// With none of its three forms set, it is a topology that the trace doesn't determine.
struct Topology {
  std::optional<CartesianGrid> grid;
  bool periods_known = true;
  std::optional<Graph> graph;
  std::unordered_map<int32_t, Neighbours> distributed;  ///< by world rank
  bool neighbours_in_order = true;  ///< the library chooses the order after MPI_Dist_graph_create

  /// The number of ranks that it asks for, where it says.
  Figure size() const { return grid ? grid->size() : graph ? graph->size() : Figure::unknown(); }
  std::optional<Neighbours> neighbours(Figure comm_rank, int32_t world_rank) const;
};

/// One object for all the ranks that share a communicator.
struct Communicator {
  const CommIdentity* identity = nullptr;
  std::array<const Group*, 2> groups{};  ///< the second only for an intercommunicator
  std::shared_ptr<const Topology> topology;
  /// False if the trace doesn't tell which other ranks' handles are this communicator.
  bool shared = true;
  const Mystery* mystery = nullptr;

  bool is_inter() const { return groups[1] != nullptr; }
  /// Whether a topology that isn't here may just be hidden from the replay.
  bool may_hide_topology() const { return !shared || topology != nullptr; }
};

/// A communicator as one rank sees it. MPI_COMM_NULL has no `comm`.
struct CommView {
  const Communicator* comm = nullptr;
  const Group* local = nullptr;
  const Group* peers = nullptr;  ///< the remote group, or else the local one
  Figure comm_rank;

  CommView() = default;
  CommView(const Communicator& of, size_t side, int32_t world_rank)
      : comm(&of),
        local(of.groups[side]),
        peers(of.groups[of.is_inter() ? 1 - side : 0]),
        comm_rank(local->group_rank(world_rank).or_else(Figure::unknown())) {}

  size_t side() const { return local == comm->groups[0] ? 0 : 1; }
  const std::string& name() const { return comm->identity->name; }
};

/// Owns a replay's communicators, and one copy of each distinct group.
class CommunicatorPool {
 public:
  explicit CommunicatorPool(const Trace& trace);

  const Communicator& world() const { return communicators_[0]; }
  /// For a handle of which nothing is known.
  const Communicator& unknown() const { return communicators_[1]; }
  /// `slot` is the rank's place in Trace::ranks.
  Communicator self(size_t slot) const { return {&identities_[2], {&lone_ranks_[slot], nullptr}, nullptr}; }
  size_t size() const { return identities_.size(); }

  const Group* intern(Group group);
  const Mystery* intern(std::string reason);
  /// Gives a communicator its identity. Its name is `step` under its parent's, if it has a parent.
  const Communicator& add(Communicator communicator, const Communicator* parent, std::string_view step);

 private:
  std::deque<Communicator> communicators_;
  std::deque<CommIdentity> identities_;
  std::vector<Group> lone_ranks_;
  std::unordered_multimap<uint64_t, Group> groups_;
  std::unordered_map<std::string, Mystery> mysteries_;
};

}  // namespace mpitrace
