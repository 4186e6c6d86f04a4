#include "mpitrace/mpi/dims.h"

#include <gtest/gtest.h>

#include <numeric>

namespace mpitrace::test {
namespace {

/// Every way to write `nodes` as `count` factors that don't fall, smallest first.
void list_factorizations(int64_t nodes, size_t count, Dims& begun, std::vector<Dims>& all) {
  if (begun.size() == count && nodes == 1) all.push_back(begun);
  for (int64_t factor = begun.empty() ? 1 : begun.back(); begun.size() < count && factor <= nodes; ++factor) {
    if (nodes % factor != 0) continue;
    begun.push_back(factor);
    list_factorizations(nodes / factor, count, begun, all);
    begun.pop_back();
  }
}

TEST(Dims, the_balanced_answer_is_the_best_of_all_factorizations) {
  for (int64_t nodes = 1; nodes <= 1500; ++nodes) {
    for (size_t count = 1; count <= 5; ++count) {
      std::vector<Dims> all;
      Dims begun;
      list_factorizations(nodes, count, begun, all);
      const Dims best = std::ranges::max(
          all, {}, [](const Dims& dims) { return std::pair(dims.front() - dims.back(), dims); });
      ASSERT_EQ(balanced_dims(nodes, Dims(count)), Dims(best.rbegin(), best.rend()));
    }
  }
}

TEST(Dims, the_int_with_the_most_divisors_is_balanced_in_any_number_of_dimensions) {
  constexpr int64_t kNodes = 2'095'133'040;
  for (size_t count = 1; count <= 32; ++count) {
    const Dims dims = balanced_dims(kNodes, Dims(count));
    EXPECT_EQ(std::accumulate(dims.begin(), dims.end(), int64_t{1}, std::multiplies<>()), kNodes);
  }
  EXPECT_EQ(balanced_dims(2'147'483'647, Dims(2)), Dims({2'147'483'647, 1}));
}

TEST(Dims, only_free_entries_make_a_grid_lopsided) {
  EXPECT_TRUE(is_lopsided(Dims{50, 2}, Dims{10, 10}, Dims{0, 0}));
  EXPECT_FALSE(is_lopsided(Dims{50, 2}, Dims{50, 2}, Dims{0, 2}));
}

}  // namespace
}  // namespace mpitrace::test
