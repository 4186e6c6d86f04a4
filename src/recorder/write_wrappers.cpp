// Run at build time: writes a wrapper for each call of the table that the user's mpi.h declares.

#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>

#include <fstream>
#include <sstream>

#include "mpitrace/mpi/basic_types.h"
#include "mpitrace/mpi/calls.h"
#include "support/text.h"

namespace mpitrace {
namespace {

std::string c_wrapper(const CallSpec& spec) {
  std::vector<std::string> declared;
  std::string passed;
  for (const Parameter& parameter : spec.parameters) {
    if (parameter.direction == Direction::kAdded) continue;
    passed += fmt::format(", a{}", declared.size());
    declared.push_back(fmt::format("ParameterOf<decltype(P{0}), {1}> a{1}", spec.name, declared.size()));
  }
  return fmt::format("int {0}({1}) {{ return record({2}, __builtin_return_address(0), P{0}{3}); }}\n",
                     spec.name, fmt::join(declared, ", "), spec.id, passed);
}

std::string fortran_wrappers(const CallSpec& spec) {
  const std::string name = to_lower(call_table()[spec.plain_id].name);
  const bool is_large = spec.plain_id != spec.id;
  std::string wrappers;
  for (const std::string_view suffix :
       split(is_large ? "_f08_large_ _f08ts_large_" : "_ _f08_ _f08ts_", ' ')) {
    wrappers += fmt::format("MPITRACE_WATCH_FORTRAN({}{}, {})\n", name, suffix, spec.id);
  }
  return wrappers;
}

std::string predefined_types() {
  std::string rows;
  for (const BasicType& type : basic_types()) {
    // Open MPI defines the markers that MPI-3 removed as compile errors.
    const bool is_marker =
        type.shape == BasicType::Shape::kLowerMarker || type.shape == BasicType::Shape::kUpperMarker;
    rows += fmt::format("#if defined({0}){1}\n      {{{0}, \"{0}\"}},\n#endif\n", type.name,
                        is_marker ? " && !defined(OPEN_MPI)" : "");
  }
  return "std::vector<NamedType> mpitrace::recorder::predefined_types() {\n  return {\n" + rows + "  };\n}\n";
}

std::string wrappers_for(const std::string& declarations) {
  std::string source =
      "#include \"recorder/wrapping.h\"\n\nusing namespace mpitrace::recorder;\n\nextern \"C\" {\n";
  for (const CallSpec& spec : call_table()) {
    const bool is_declared =
        contains(declarations, " P" + spec.name + "(") || contains(declarations, " P" + spec.name + " (");
    if (is_declared && spec.rule != Rule::kNoEffect) source += c_wrapper(spec) + fortran_wrappers(spec);
  }
  return source + "}\n\n" + predefined_types();
}

}  // namespace
}  // namespace mpitrace

// NOLINTNEXTLINE(bugprone-exception-escape): whatever runs this fails, with the message
int main(int argc, char** argv) {
  std::ostringstream declarations;
  if (argc != 3 || !(declarations << std::ifstream(argv[1]).rdbuf())) return 2;
  fmt::output_file(argv[2]).print("{}", mpitrace::wrappers_for(declarations.str()));
}
