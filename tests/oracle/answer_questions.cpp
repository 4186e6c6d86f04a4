// Makes the datatype constructors and MPI_Dims_create calls of a trace in a live MPI library, and
// prints the library's answer to each as a line of JSON.

#include <mpi.h>

#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace {

using Json = nlohmann::json;

class Questioner {
 public:
  Json answer(const Json& call) {
    args_ = call["args"];
    if (call["call"] == "MPI_Dims_create") {
      std::vector<int> dims = ints("dims");
      MPI_Dims_create(args_["nnodes"], args_["ndims"], dims.data());
      return dims;
    }
    MPI_Datatype& made = types_[args_["newtype"]] = MPI_DATATYPE_NULL;
    construct(call["call"].get<std::string>().substr(std::string_view("MPI_Type_").size()), &made);
    if (made == MPI_DATATYPE_NULL) return nullptr;  // Open MPI refuses some valid darrays
    MPI_Count size = 0;
    MPI_Count lb = 0;
    MPI_Count extent = 0;
    MPI_Count true_lb = 0;
    MPI_Count true_extent = 0;
    MPI_Type_size_x(made, &size);
    MPI_Type_get_extent_x(made, &lb, &extent);
    MPI_Type_get_true_extent_x(made, &true_lb, &true_extent);
    return {
        {"size", size}, {"lb", lb}, {"extent", extent}, {"true_lb", true_lb}, {"true_extent", true_extent}};
  }

 private:
  std::vector<int> ints(const char* key) const {
    std::vector<int> values;
    for (const Json& value : args_.value(key, Json::array()))
      values.push_back(value.is_string() ? constants_.at(value) : value.get<int>());
    return values;
  }

  void construct(const std::string& name, MPI_Datatype* made) {
    const int count = args_.value("count", 0);
    const int length = args_.value("blocklength", 0);
    const int order = constants_.at(args_.value("order", "MPI_ORDER_C"));
    const std::vector<int> lengths = ints("array_of_blocklengths");
    const std::vector<int> places = ints("array_of_displacements");
    const std::vector<MPI_Aint> addresses(places.begin(), places.end());
    MPI_Datatype old = types_.at(args_["oldtype"]);
    std::vector<MPI_Datatype> members;
    for (const Json& member : args_.value("array_of_types", Json::array()))
      members.push_back(types_.at(member));

    if (name == "dup") MPI_Type_dup(old, made);
    if (name == "contiguous") MPI_Type_contiguous(count, old, made);
    if (name == "vector") MPI_Type_vector(count, length, args_["stride"], old, made);
    if (name == "create_hvector") MPI_Type_create_hvector(count, length, args_["stride"], old, made);
    if (name == "indexed") MPI_Type_indexed(count, lengths.data(), places.data(), old, made);
    if (name == "create_hindexed")
      MPI_Type_create_hindexed(count, lengths.data(), addresses.data(), old, made);
    if (name == "create_indexed_block")
      MPI_Type_create_indexed_block(count, length, places.data(), old, made);
    if (name == "create_hindexed_block")
      MPI_Type_create_hindexed_block(count, length, addresses.data(), old, made);
    if (name == "create_struct")
      MPI_Type_create_struct(count, lengths.data(), addresses.data(), members.data(), made);
    if (name == "create_resized") MPI_Type_create_resized(old, args_["lb"], args_["extent"], made);
    if (name == "create_subarray") {
      MPI_Type_create_subarray(args_["ndims"], ints("array_of_sizes").data(),
                               ints("array_of_subsizes").data(), ints("array_of_starts").data(), order, old,
                               made);
    }
    if (name == "create_darray") {
      MPI_Type_create_darray(args_["size"], args_["rank"], args_["ndims"], ints("array_of_gsizes").data(),
                             ints("array_of_distribs").data(), ints("array_of_dargs").data(),
                             ints("array_of_psizes").data(), order, old, made);
    }
  }

  Json args_;
  std::map<std::string, MPI_Datatype> types_ = {
      {"MPI_CHAR", MPI_CHAR}, {"MPI_SHORT", MPI_SHORT}, {"MPI_INT", MPI_INT}, {"MPI_DOUBLE", MPI_DOUBLE}};
  std::map<std::string, int> constants_ = {{"MPI_ORDER_C", MPI_ORDER_C},
                                           {"MPI_ORDER_FORTRAN", MPI_ORDER_FORTRAN},
                                           {"MPI_DISTRIBUTE_BLOCK", MPI_DISTRIBUTE_BLOCK},
                                           {"MPI_DISTRIBUTE_CYCLIC", MPI_DISTRIBUTE_CYCLIC},
                                           {"MPI_DISTRIBUTE_DFLT_DARG", MPI_DISTRIBUTE_DFLT_DARG}};
};

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): whatever runs this fails, with the message
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  Questioner questioner;
  std::ifstream trace(argv[1]);
  std::ofstream answers(argv[2]);
  for (std::string line; std::getline(trace, line);) {
    const Json call = Json::parse(line);
    if (call.contains("call")) answers << questioner.answer(call) << '\n';
  }
  MPI_Finalize();
}
