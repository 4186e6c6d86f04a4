#pragma once

#include "replay/communicators/construction.h"

namespace mpitrace {

/// The topology that one rank asks of MPI_Cart_create, MPI_Cart_sub or MPI_Graph_create.
/// Throws InvalidArgument where MPI gives an error.
Topology requested_topology(const Arrival& arrival);

/// The topology that the arrivals of a distributed graph constructor describe together.
Topology distributed_graph(std::span<const Arrival> arrivals, const Group& group, bool everyone_arrived);

}  // namespace mpitrace
