#pragma once

#include "replay/type_registry.h"

namespace mpitrace {

/// One rank's part in a collective.
struct CollectivePart {
  Transfer transfer;
  Digest digest;
  std::vector<Inflow> inflows;  ///< if ReplayOptions::inflows
};

/// Applies the byte rule of the collective that `context` is at. `agreed` is the digest of all
/// ranks' parts, where that is known.
void size_collective(RankContext& context, TypeRegistry& types, const CommView& view, const Digest* agreed,
                     CollectivePart& part);

}  // namespace mpitrace
