#pragma once

#include "replay/collective_order.h"

namespace mpitrace {

/// One rank's calls that make, query and free communicators. The simulator has settled what each one makes.
class CommunicatorCalls {
 public:
  CommunicatorCalls(RankContext& context, CollectiveOrder& order) : context_(context), order_(order) {}

  void construct(Entry& entry);
  void query();
  void free();
  /// At the end of a rank whose trace is whole.
  void close_all(bool finalized);

 private:
  RankContext& context_;
  CollectiveOrder& order_;
  size_t constructed_ = 0;
};

}  // namespace mpitrace
