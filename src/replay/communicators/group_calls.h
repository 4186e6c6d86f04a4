#pragma once

#include "replay/communicators/simulated_rank.h"

namespace mpitrace {

/// The calls that make and free groups. None of them waits for another rank.
class GroupCalls {
 public:
  explicit GroupCalls(Simulation& simulation) : simulation_(simulation) {}

  /// Does nothing for any other call.
  void run(SimulatedRank& rank);
  /// A group argument of the call at hand. Of a bad handle, nothing is known.
  const Group* group(SimulatedRank& rank, Role role);

 private:
  const Group* result_of(SimulatedRank& rank);
  const Group* group_of_object(SimulatedRank& rank);
  const Group* selection(SimulatedRank& rank);
  const Group* combination(SimulatedRank& rank);
  const Group* process_set(SimulatedRank& rank);
  const Group* unknown() const { return simulation_.pool.unknown().groups[0]; }
  template <class Make>
  const Group* once(const Group* operand, uint64_t operation, const Make& make);

  Simulation& simulation_;
  // Every rank of a large run repeats the same operation, and each would cost the size of the group.
  FlatMap<const Group*, KeyPair> results_;
};

}  // namespace mpitrace
