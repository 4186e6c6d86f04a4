#pragma once

#include <random>

#include "support/harness.h"

namespace mpitrace::test {

/// Random nested datatypes, with the layouts that the standard's definitions give when every entry
/// of each typemap is listed.
class RandomTypes {
 public:
  /// Without `awkward` ones, every type is one that MPI libraries get right: none is empty,
  /// misaligned, or has members with padding.
  RandomTypes(unsigned seed, int count, bool awkward);

  std::string trace(std::string_view implementation) const;
  /// For each call of the trace, in order.
  std::vector<Json> layouts;

 private:
  struct Entry {
    int64_t place;
    int64_t size;
  };
  struct Typemap {
    std::string name;
    std::vector<Entry> entries;
    std::vector<int64_t> lower_markers;
    std::vector<int64_t> upper_markers;

    void add(const Typemap& member, int64_t place, int64_t copies);
    void resize(int64_t lb, int64_t extent);
    Json layout() const;
    int64_t extent() const { return layout()["extent"]; }
  };

  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() % (most - least + 1));
  }
  int64_t count() { return between(awkward_ ? 0 : 1, 3); }
  int64_t bytes() { return awkward_ ? between(-40, 90) : 8 * between(-5, 12); }
  const Typemap& member();
  std::string vector(Typemap& made, Json& args);
  std::string blocks(Typemap& made, Json& args);
  std::string array(Typemap& made, Json& args);
  std::vector<bool> owned_elements(int64_t size, int64_t coordinate, int64_t processes, Json& args);
  void add_one();

  std::mt19937 random_;
  bool awkward_;
  std::vector<Typemap> usable_;
  std::vector<Json> calls_;
};

}  // namespace mpitrace::test
