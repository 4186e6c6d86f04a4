#include "mpitrace/mpi/topology.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace mpitrace {
namespace {

int64_t wrap(int64_t coordinate, int64_t length) { return (coordinate % length + length) % length; }

void require_node(int64_t rank, int64_t size) {
  if (rank >= 0 && rank < size) return;
  throw InvalidArgument(fmt::format("rank is {}, but the topology has {}", rank, counted(size, "rank")));
}

}  // namespace

std::vector<int64_t> grid_coordinates(std::span<const int64_t> dims, int64_t rank) {
  std::vector<int64_t> coordinates(dims.size());
  for (size_t i = dims.size(); i-- > 0; rank /= dims[i]) coordinates[i] = rank % dims[i];
  return coordinates;
}

CartesianGrid::CartesianGrid(std::vector<int64_t> dims, std::vector<int64_t> periods)
    : dims_(std::move(dims)), periods_(std::move(periods)), strides_(dims_.size()) {
  check_length("periods", periods_.size());
  for (size_t i = dims_.size(); i-- > 0;) {
    if (dims_[i] < 1) throw InvalidArgument(fmt::format("dims[{}] is {}, not positive", i, dims_[i]));
    strides_[i] = size_;
    size_ = checked_mul(size_, dims_[i]);
    periods_[i] = periods_[i] != 0 ? 1 : 0;
  }
}

void CartesianGrid::check_length(const char* name, size_t length) const {
  if (length >= dims_.size()) return;
  throw InvalidArgument(fmt::format("{} has a length of {}, but the grid has {}", name, length,
                                    counted(std::ssize(dims_), "dimension")));
}

std::vector<int64_t> CartesianGrid::coordinates(int64_t rank) const {
  require_node(rank, size_);
  return grid_coordinates(dims_, rank);
}

int64_t CartesianGrid::rank_at(std::span<const int64_t> coordinates) const {
  check_length("coords", coordinates.size());
  int64_t rank = 0;
  for (size_t i = 0; i < dims_.size(); ++i) {
    const int64_t wrapped = wrap(coordinates[i], dims_[i]);
    if (periods_[i] == 0 && wrapped != coordinates[i]) {
      throw InvalidArgument(fmt::format("coords[{}] is {}, but that dimension has {} and isn't periodic", i,
                                        coordinates[i], counted(dims_[i], "rank")));
    }
    rank += wrapped * strides_[i];
  }
  return rank;
}

Figure CartesianGrid::shifted(int64_t rank, int64_t direction, int64_t steps) const {
  if (direction < 0 || direction >= std::ssize(dims_)) {
    throw InvalidArgument(fmt::format("direction is {}, but the grid has {}", direction,
                                      counted(std::ssize(dims_), "dimension")));
  }
  const int64_t from = rank / strides_[direction] % dims_[direction];
  const int64_t to = checked_add(from, steps);
  const int64_t wrapped = wrap(to, dims_[direction]);
  if (periods_[direction] == 0 && wrapped != to) return {};
  return rank + (wrapped - from) * strides_[direction];
}

Neighbours CartesianGrid::neighbours(int64_t rank) const {
  std::vector<Figure> ranks;
  for (int64_t direction = 0; direction < std::ssize(dims_); ++direction) {
    ranks.push_back(shifted(rank, direction, -1));
    ranks.push_back(shifted(rank, direction, 1));
  }
  return {ranks, ranks};
}

CartesianGrid CartesianGrid::sub_grid(std::span<const int64_t> remain) const {
  check_length("remain_dims", remain.size());
  std::vector<int64_t> dims;
  std::vector<int64_t> periods;
  for (size_t i = 0; i < dims_.size(); ++i) {
    if (remain[i] == 0) continue;
    dims.push_back(dims_[i]);
    periods.push_back(periods_[i]);
  }
  return {std::move(dims), std::move(periods)};
}

int64_t CartesianGrid::sub_grid_origin(int64_t rank, std::span<const int64_t> remain) const {
  check_length("remain_dims", remain.size());
  std::vector<int64_t> origin = coordinates(rank);
  for (size_t i = 0; i < dims_.size(); ++i) {
    if (remain[i] != 0) origin[i] = 0;
  }
  return rank_at(origin);
}

std::vector<int64_t> CartesianGrid::sub_grid_ranks(int64_t origin, std::span<const int64_t> remain) const {
  check_length("remain_dims", remain.size());
  std::vector<int64_t> ranks{origin};
  for (size_t i = dims_.size(); i-- > 0;) {
    const size_t inner = ranks.size();
    for (int64_t step = 1; remain[i] != 0 && step < dims_[i]; ++step) {
      for (size_t j = 0; j < inner; ++j) ranks.push_back(ranks[j] + step * strides_[i]);
    }
  }
  return ranks;
}

Graph::Graph(std::vector<int64_t> index, std::vector<int64_t> edges)
    : index_(std::move(index)), edges_(std::move(edges)) {
  if (index_.empty()) return;
  if (index_.front() < 0 || !std::ranges::is_sorted(index_) || index_.back() > std::ssize(edges_)) {
    throw InvalidArgument(
        fmt::format("index must rise from 0 to at most {}, the length of edges", edges_.size()));
  }
  for (int64_t i = 0; i < index_.back(); ++i) {
    if (edges_[i] >= 0 && edges_[i] < size()) continue;
    throw InvalidArgument(
        fmt::format("edges[{}] is {}, but the graph has {}", i, edges_[i], counted(size(), "node")));
  }
}

Neighbours Graph::neighbours(int64_t rank) const {
  require_node(rank, size());
  const std::vector<Figure> ranks(edges_.begin() + (rank == 0 ? 0 : index_[rank - 1]),
                                  edges_.begin() + index_[rank]);
  return {ranks, ranks};
}

}  // namespace mpitrace
