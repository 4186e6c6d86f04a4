#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mpitrace/mpi/datatype.h"

namespace mpitrace {

enum class Distribution : uint8_t { kBlock, kCyclic, kNone };
constexpr std::string_view kDistributionNames[] = {"block", "cyclic", "none"};

struct DarrayDimension {
  int64_t gsize = 1;
  Distribution distribution = Distribution::kBlock;
  std::optional<int64_t> darg;  ///< none for MPI_DISTRIBUTE_DFLT_DARG
  int64_t psize = 1;
};

/// What one rank owns along one dimension.
struct DarrayShare {
  int64_t coordinate = 0;
  int64_t blocks = 0;
  Selection elements;
};

/// A distributed array: the arguments of MPI_Type_create_darray that all ranks share.
class Darray {
 public:
  /// Throws InvalidArgument for what the standard forbids.
  Darray(std::vector<DarrayDimension> dimensions, ArrayOrder order);

  const std::vector<DarrayDimension>& dimensions() const { return dimensions_; }
  ArrayOrder order() const { return order_; }
  int64_t process_count() const { return process_count_; }

  /// The elements in each block of a dimension, or none if every rank owns all of it.
  std::optional<int64_t> block_length(size_t dimension) const;
  std::vector<DarrayShare> shares(int64_t rank) const;
  Layout layout(int64_t rank, const Layout& old) const;

  /// A warning if a dimension has MPI_DISTRIBUTE_NONE and several processes, else empty.
  std::string undistributed_warning() const;
  /// Such as "10x7, block x cyclic(2) over 2x2, C order".
  std::string description() const;

 private:
  std::vector<DarrayDimension> dimensions_;
  ArrayOrder order_;
  int64_t process_count_ = 1;
};

}  // namespace mpitrace
