#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "mpitrace/mpi/implementation.h"
#include "mpitrace/mpi/symbols.h"
#include "mpitrace/trace/diagnostic.h"

namespace mpitrace {

/// What a header says of its own rank, or of all if it names none.
struct RankFacts {
  std::map<std::string, int64_t> type_sizes;  ///< of handles with no constructor
  std::map<std::string, int64_t> unrecorded;  ///< by call name

  bool empty() const { return type_sizes.empty() && unrecorded.empty(); }
};

/// What a header says of the whole run.
struct RunFacts {
  Figure world_size;
  std::string implementation;
  ImplementationSet implementation_among = kEveryImplementation;
  /// The tracer doesn't know every call, so a handle may come from one that left no record.
  bool unseen_calls = false;
  /// Whether a number may be a predefined handle, and not just a label.
  bool raw_handles = true;
  /// Unknown where the trace's platform isn't known and its size is lost.
  std::vector<std::pair<Symbol, Figure>> predefined_sizes;
};

struct Header {
  Figure rank;
  RunFacts run;
  RankFacts own;
  std::vector<Diagnostic> problems;
};

}  // namespace mpitrace
