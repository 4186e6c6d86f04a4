#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "mpitrace/report/report.h"

namespace mpitrace {

/// The figures of a run that are the same each time the program runs.
struct Snapshot {
  /// A row of the summary, such as that of MPI_Send, or of the pair 0 -> 1.
  struct Subject {
    uint8_t table = 0;
    std::array<int64_t, 2> numbers{};
    std::string name;
    auto operator<=>(const Subject&) const = default;
  };
  using Figures = std::array<Figure, 5>;

  std::string source;  ///< the path that it came from
  std::vector<std::string> files;
  bool complete = true;
  bool covers_all_traffic = false;
  std::string filter;
  std::string first_error;
  std::vector<std::pair<Subject, Figures>> rows;
};

/// Reads a saved JSON report, or replays a trace.
Snapshot take_snapshot(const std::string& path, const LoadOptions& load, const SummaryOptions& options);

struct DiffOptions {
  double tolerance_percent = 0;
  bool growth_only = false;
};

struct Change {
  std::string_view table;
  std::string subject;
  std::string_view figure;
  Figure before;
  Figure after;
  bool exceeds = false;

  Figure difference() const { return before.known() && after.known() ? *after - *before : Figure::unknown(); }
};

struct Comparison {
  enum class Verdict : uint8_t { kPass, kFail, kIncomplete };

  std::string old_source;
  std::string new_source;
  DiffOptions options;
  std::vector<std::string> incomplete;  ///< why, for each input that is
  std::vector<Change> changes;          ///< largest first

  Verdict verdict() const;
};

/// Throws an Error if the two were made with different filters or matrices.
Comparison compare(Snapshot before, Snapshot after, const DiffOptions& options);

enum class DiffFormat : uint8_t { kText, kJson, kMarkdown, kJunit };

void write_comparison(const Comparison& comparison, DiffFormat format, const TextStyle& style,
                      const TextSink& sink);

}  // namespace mpitrace
