#include "recorder/array_lengths.h"

#include <algorithm>

namespace mpitrace::recorder {
namespace {

constexpr int kIgnored = -1;

int ask(int (*query)(MPI_Comm, int*), MPI_Comm comm) {
  int answer = kIgnored;
  query(comm, &answer);
  return answer;
}

int64_t neighbour_count(MPI_Comm comm, bool incoming) {
  const int topology = ask(PMPI_Topo_test, comm);
  int sources = kIgnored;
  int destinations = kIgnored;
  int weighted = 0;
  if (topology == MPI_CART) return int64_t{2} * ask(PMPI_Cartdim_get, comm);
  if (topology == MPI_GRAPH)
    PMPI_Graph_neighbors_count(comm, ask(PMPI_Comm_rank, comm), incoming ? &sources : &destinations);
  if (topology == MPI_DIST_GRAPH) PMPI_Dist_graph_neighbors_count(comm, &sources, &destinations, &weighted);
  return incoming ? sources : destinations;
}

const Argument* named(const CallArguments& call, std::string_view name, bool& is_output) {
  for (size_t position = 0; position < call.values.size(); ++position) {
    is_output = call.spec.parameters[position].direction == Direction::kOut;
    if (call.spec.parameters[position].name == name) return &call.values[position];
  }
  return nullptr;
}

int64_t value_of(const CallArguments& call, std::string_view name, int64_t otherwise) {
  bool is_output = false;
  const Argument* argument = named(call, name, is_output);
  if (argument == nullptr) return otherwise;
  return is_output ? argument->element(0) : argument->value();
}

int64_t length_from_communicator(const CallArguments& call, std::string_view word) {
  MPI_Comm comm = call.find(Role::kComm)->as<MPI_Comm>();
  if (comm == MPI_COMM_NULL) return kIgnored;
  if (word == "in" || word == "out") return neighbour_count(comm, word == "in");
  if (word == "grid") {
    const int64_t dimensions = ask(PMPI_Topo_test, comm) == MPI_CART ? ask(PMPI_Cartdim_get, comm) : kIgnored;
    return std::min(dimensions, value_of(call, "maxdims", dimensions));
  }
  const bool is_inter = ask(PMPI_Comm_test_inter, comm) == 1;
  if (word == "root" && call.find(Role::kRoot)->value() != (is_inter ? MPI_ROOT : ask(PMPI_Comm_rank, comm)))
    return kIgnored;
  return ask(is_inter && word != "local" ? PMPI_Comm_remote_size : PMPI_Comm_size, comm);
}

int64_t length_or_negative(const CallArguments& call, size_t position) {
  const Parameter& parameter = call.spec.parameters[position];
  const std::string_view word = parameter.length;
  const bool describes_send_buffer =
      parameter.role == Role::kSendCounts || parameter.role == Role::kSendTypes;
  const Argument* send_buffer = describes_send_buffer ? call.find(Role::kSendBuffer) : nullptr;
  if (send_buffer != nullptr && send_buffer->as<const void*>() == MPI_IN_PLACE) return kIgnored;
  if (word == "triples") return 3 * call.find(Role::kCount)->value();
  if (word == "last" || word == "sum") {
    int64_t length = 0;
    for (size_t i = 0, count = length_of_array(call, position - 1).value_or(0); i < count; ++i) {
      length = call.values[position - 1].element(i) + (word == "sum" ? length : 0);
    }
    return length;
  }
  const int64_t given = value_of(call, word, INT64_MIN);
  return given != INT64_MIN && word != "root" ? given : length_from_communicator(call, word);
}

}  // namespace

std::optional<size_t> length_of_array(const CallArguments& call, size_t position) {
  const int64_t length = length_or_negative(call, position);
  if (length < 0 || (length > 0 && call.values[position].as<const void*>() == nullptr)) return std::nullopt;
  return length;
}

}  // namespace mpitrace::recorder
