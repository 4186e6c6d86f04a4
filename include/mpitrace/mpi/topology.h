#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mpitrace/support/figure.h"

namespace mpitrace {

/// The row-major coordinates of `rank` in a grid.
std::vector<int64_t> grid_coordinates(std::span<const int64_t> dims, int64_t rank);

/// A process's neighbours as communicator ranks, in the order that neighbourhood collectives use.
/// MPI_PROC_NULL is a Figure that doesn't apply.
struct Neighbours {
  std::vector<Figure> sources;
  std::vector<Figure> destinations;
};

/// A Cartesian topology. Its functions throw InvalidArgument where MPI gives an error.
class CartesianGrid {
 public:
  CartesianGrid(std::vector<int64_t> dims, std::vector<int64_t> periods);

  const std::vector<int64_t>& dims() const { return dims_; }
  const std::vector<int64_t>& periods() const { return periods_; }
  int64_t size() const { return size_; }

  std::vector<int64_t> coordinates(int64_t rank) const;
  int64_t rank_at(std::span<const int64_t> coordinates) const;
  /// The rank `steps` along a dimension. It doesn't apply past the edge of one that isn't periodic.
  Figure shifted(int64_t rank, int64_t direction, int64_t steps) const;
  Neighbours neighbours(int64_t rank) const;

  /// The grid that MPI_Cart_sub leaves.
  CartesianGrid sub_grid(std::span<const int64_t> remain) const;
  /// The lowest rank of the sub-grid that holds `rank`.
  int64_t sub_grid_origin(int64_t rank, std::span<const int64_t> remain) const;
  std::vector<int64_t> sub_grid_ranks(int64_t origin, std::span<const int64_t> remain) const;

 private:
  void check_length(const char* name, size_t length) const;

  std::vector<int64_t> dims_;
  std::vector<int64_t> periods_;
  std::vector<int64_t> strides_;
  int64_t size_ = 1;
};

/// A graph topology, in the form that MPI_Graph_create takes.
class Graph {
 public:
  /// Throws InvalidArgument where MPI gives an error.
  Graph(std::vector<int64_t> index, std::vector<int64_t> edges);

  int64_t size() const { return static_cast<int64_t>(index_.size()); }
  Neighbours neighbours(int64_t rank) const;

 private:
  std::vector<int64_t> index_;
  std::vector<int64_t> edges_;
};

}  // namespace mpitrace
