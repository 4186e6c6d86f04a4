#include "support/random_types.h"

#include <algorithm>

namespace mpitrace::test {

void RandomTypes::Typemap::add(const Typemap& member, int64_t place, int64_t copies) {
  const int64_t step = member.extent();
  for (int64_t copy = 0; copy < copies; ++copy, place += step) {
    for (const Entry& entry : member.entries) entries.push_back({place + entry.place, entry.size});
    for (const int64_t marker : member.lower_markers) lower_markers.push_back(place + marker);
    for (const int64_t marker : member.upper_markers) upper_markers.push_back(place + marker);
  }
}

void RandomTypes::Typemap::resize(int64_t lb, int64_t extent) {
  lower_markers = {lb};
  upper_markers = {lb + extent};
}

Json RandomTypes::Typemap::layout() const {
  int64_t size = 0;
  int64_t alignment = 1;
  int64_t first = entries.empty() ? 0 : INT64_MAX;
  int64_t end = entries.empty() ? 0 : INT64_MIN;
  for (const Entry& entry : entries) {
    size += entry.size;
    alignment = std::max(alignment, entry.size);
    first = std::min(first, entry.place);
    end = std::max(end, entry.place + entry.size);
  }
  const bool marked = !lower_markers.empty();
  const int64_t lb = marked ? std::ranges::min(lower_markers) : first;
  const int64_t extent =
      marked ? std::ranges::max(upper_markers) - lb : (end - first + alignment - 1) / alignment * alignment;
  return {{"size", size}, {"lb", lb}, {"extent", extent}, {"true_lb", first}, {"true_extent", end - first}};
}

RandomTypes::RandomTypes(unsigned seed, int count, bool awkward) : random_(seed), awkward_(awkward) {
  for (const auto& [name, size] :
       {std::pair("MPI_CHAR", 1), {"MPI_SHORT", 2}, {"MPI_INT", 4}, {"MPI_DOUBLE", 8}}) {
    usable_.push_back({name, {{0, size}}, {}, {}});
  }
  while (std::ssize(calls_) < count) add_one();
}

const RandomTypes::Typemap& RandomTypes::member() {
  return usable_[between(0, between(0, 2) == 0 ? 3 : std::ssize(usable_) - 1)];
}

std::string RandomTypes::vector(Typemap& made, Json& args) {
  const Typemap& old = member();
  const bool in_bytes = between(0, 1) == 1;
  const int64_t blocks = count();
  const int64_t length = count();
  const int64_t stride = in_bytes ? bytes() : between(awkward_ ? -4 : 0, 5);
  args = {{"count", blocks}, {"blocklength", length}, {"stride", stride}, {"oldtype", old.name}};
  for (int64_t block = 0; block < blocks; ++block)
    made.add(old, block * stride * (in_bytes ? 1 : old.extent()), length);
  return in_bytes ? "create_hvector" : "vector";
}

std::string RandomTypes::blocks(Typemap& made, Json& args) {
  std::string name = std::array{"indexed", "create_indexed_block", "create_hindexed", "create_hindexed_block",
                                "create_struct"}[between(0, 4)];
  const bool is_struct = name == "create_struct";
  const bool in_bytes = is_struct || name.starts_with("create_h");
  const Typemap* old = &member();
  int64_t length = count();
  args = {{"count", between(1, 3)}, {"blocklength", length}, {"oldtype", old->name}};
  for (int block = 0; block < args["count"]; ++block) {
    if (is_struct) old = &member();
    if (!name.ends_with("block")) length = count();
    const int64_t place = in_bytes ? bytes() : between(-3, 8);
    args["array_of_blocklengths"].push_back(length);
    args["array_of_displacements"].push_back(place);
    args["array_of_types"].push_back(old->name);
    made.add(*old, place * (in_bytes ? 1 : old->extent()), length);
  }
  return name;
}

/// Chooses a dimension of a darray, and deals its elements out one by one.
std::vector<bool> RandomTypes::owned_elements(int64_t size, int64_t coordinate, int64_t processes,
                                              Json& args) {
  const bool is_cyclic = between(0, 1) == 1;
  const int64_t least_length = is_cyclic ? 1 : (size + processes - 1) / processes;
  const int64_t extra = between(0, 2);
  args["array_of_distribs"].push_back(is_cyclic ? "MPI_DISTRIBUTE_CYCLIC" : "MPI_DISTRIBUTE_BLOCK");
  args["array_of_dargs"].push_back(extra == 0 ? Json("MPI_DISTRIBUTE_DFLT_DARG")
                                              : Json(least_length + extra));
  args["array_of_psizes"].push_back(processes);
  args["rank"] = args.value("rank", 0) * processes + coordinate;
  args["size"] = args.value("size", 1) * processes;
  std::vector<bool> owned(size);
  for (int64_t element = 0; element < size; ++element)
    owned[element] = element / (least_length + extra) % processes == coordinate;
  return owned;
}

std::string RandomTypes::array(Typemap& made, Json& args) {
  const Typemap& old = member();
  const bool is_darray = between(0, 1) == 1;
  const bool c_order = between(0, 1) == 1;
  args = {{"ndims", between(1, 3)},
          {"order", c_order ? "MPI_ORDER_C" : "MPI_ORDER_FORTRAN"},
          {"oldtype", old.name}};
  std::vector<bool> chosen = {true};  // for each element of the dimensions so far, in storage order
  for (int dimension = 0; dimension < args["ndims"]; ++dimension) {
    const int64_t size = between(1, 7);
    const int64_t processes = between(1, 3);
    const int64_t start = between(0, size - 1);
    std::vector<bool> along(size);
    if (is_darray) {
      along = owned_elements(size, between(0, processes - 1), processes, args);
    } else {
      args["array_of_starts"].push_back(start);
      args["array_of_subsizes"].push_back(between(1, size - start));
      std::fill_n(along.begin() + start, args["array_of_subsizes"].back().get<int>(), true);
    }
    args[is_darray ? "array_of_gsizes" : "array_of_sizes"].push_back(size);
    std::vector<bool> product;
    for (const bool slow : c_order ? chosen : along) {
      for (const bool fast : c_order ? along : chosen) product.push_back(slow && fast);
    }
    chosen = product;
  }
  const int64_t step = old.extent();
  for (int64_t element = 0; element < std::ssize(chosen); ++element)
    made.add(old, element * step, chosen[element] ? 1 : 0);
  made.resize(0, std::ssize(chosen) * step);
  return is_darray ? "create_darray" : "create_subarray";
}

void RandomTypes::add_one() {
  Typemap made{"t" + std::to_string(calls_.size()), {}, {}, {}};
  Json args;
  std::string name;
  if (const int64_t family = between(0, 9); family < 7) {
    name = family < 2 ? vector(made, args) : family < 5 ? blocks(made, args) : array(made, args);
  } else {
    const Typemap& old = member();
    name = std::array{"contiguous", "dup", "create_resized"}[family - 7];
    args = {{"count", name == "contiguous" ? count() : 1},
            {"lb", bytes()},
            {"extent", 8 + std::abs(bytes())},
            {"oldtype", old.name}};
    made.add(old, 0, args["count"]);
    if (name == "create_resized") made.resize(args["lb"], args["extent"]);
  }
  const Json layout = made.layout();
  if (made.entries.empty() && !awkward_) return;
  args["newtype"] = made.name;
  calls_.push_back({{"call", "MPI_Type_" + name}, {"args", args}});
  layouts.push_back(layout);
  const bool is_plain = layout["extent"].get<int64_t>() % 8 == 0 &&
                        (layout["extent"] == layout["true_extent"] || !made.lower_markers.empty());
  constexpr size_t kMostEntries = 40;
  if (made.entries.size() + made.lower_markers.size() < kMostEntries && layout["extent"] < 100'000 &&
      (awkward_ || is_plain))
    usable_.push_back(made);
}

std::string RandomTypes::trace(std::string_view implementation) const {
  std::string text = Json{{"world_size", 1}, {"implementation", implementation}}.dump() + "\n";
  for (const Json& call : calls_) text += call.dump() + "\n";
  return text;
}

}  // namespace mpitrace::test
