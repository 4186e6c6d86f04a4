// Short ways to write a trace, run the product on it, and look at the result.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "mpitrace/report/report.h"

namespace mpitrace::test {

using Json = nlohmann::json;
using Path = std::filesystem::path;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// A file or folder of the checkout.
Path source_file(std::string_view name);
/// A file or folder under traces/.
Path sample(std::string_view name);
/// Decompressed if need be.
std::string read_file(const Path& path);
std::vector<Json> parse_lines(std::string_view text);
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// A folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch();

  Path operator/(std::string_view name) const { return path / name; }
  Path write(std::string_view name, std::string_view bytes) const;
  std::vector<std::string> file_names() const;

  Path path;
};

/// JSON Lines from a script. Its lines are JSON, which is kept, or like
///     0-1 Send count=2 datatype=MPI_INT dest=1 tag=0 @time=1.5
/// with the ranks that make the call first. A bare word is a string, `comm` is MPI_COMM_WORLD unless
/// given, and a key with @ stands beside `args`.
std::string trace_from(std::string_view script);

std::string write_report_of(const Path& trace, const ReportOptions& options, const LoadOptions& load = {});

/// A JSON report.
class Report {
 public:
  explicit Report(const Path& trace, const LoadOptions& load = {}, ReportOptions options = {});

  const Json& operator[](std::string_view key) const { return json.at(std::string(key)); }
  Json entry(int rank, int index) const;
  /// One key of each entry that has it, in order.
  Json column(std::string_view key) const;
  /// The codes of the errors and warnings.
  std::vector<std::string> problems() const;
  std::string message(std::string_view code) const;
  /// All but what depends on where the calls stood in which file.
  Json numbers() const;

  Json json;
};

Report analyze_text(std::string_view text, const LoadOptions& load = {});
inline Report analyze(std::string_view script, const LoadOptions& load = {}) {
  return analyze_text(trace_from(script), load);
}
/// Why the input is refused, with no report.
std::string refusal_of(const Path& trace);
std::string converted(const Path& trace);

/// What the keys of `wanted` have otherwise in `found`, or nothing. "<absent>" wants no such key.
std::string mismatch(const Json& wanted, const Json& found);
/// Takes an object in the notation of a script's values.
::testing::AssertionResult has(const Json& found, std::string_view wanted);
Json value_of(std::string_view notation);

struct Ran {
  int status = 0;
  std::string out;
  std::string err;
};
/// Runs a bash command in `where`, with the built programs on PATH, and $SOURCE, $BUILD and $TRACES set.
Ran shell(std::string_view command, const Scratch& where);

}  // namespace mpitrace::test
