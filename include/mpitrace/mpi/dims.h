#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mpitrace/mpi/implementation.h"

namespace mpitrace {

using Dims = std::vector<int64_t>;

// `fixed` is MPI_Dims_create's `dims` on entry, with 0 for each entry to fill.
// Both functions throw InvalidArgument where MPI gives an error.

/// The answer with the least gap between the largest and smallest free entry. On a tie it has the
/// greater smallest entry, then the greater second smallest, and so on.
Dims balanced_dims(int64_t nodes, std::span<const int64_t> fixed);

/// The answer of an implementation. DimsAlgorithm::kNone gives the balanced one.
Dims dims_create(DimsAlgorithm algorithm, int64_t nodes, std::span<const int64_t> fixed);

/// Whether the free entries of `dims` lie further apart than those of `balanced`.
bool is_lopsided(std::span<const int64_t> dims, std::span<const int64_t> balanced,
                 std::span<const int64_t> fixed);

}  // namespace mpitrace
