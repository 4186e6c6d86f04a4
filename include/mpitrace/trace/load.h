#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "mpitrace/mpi/implementation.h"
#include "mpitrace/support/figure.h"
#include "mpitrace/support/progress.h"

namespace mpitrace {

/// The decoded calls of a run, by rank.
struct Trace;

struct LoadOptions {
  const Implementation* implementation = nullptr;  ///< overrides the trace's
  Figure world_size;                               ///< likewise
  unsigned threads = 1;
  /// Keeps the arguments that sizes don't depend on too, as write_json_lines needs.
  bool keep_everything = false;
  /// Decoded calls and messages past this go to a temporary file.
  size_t memory_bytes = size_t{160} << 20;
  Progress* progress = nullptr;
};

/// Reads files, directories, DUMPI `.meta` files, or "-" for standard input.
/// Throws an Error if they can't be read at all. Lesser damage becomes a diagnostic of the trace.
std::shared_ptr<Trace> load_trace(std::span<const std::string> paths, const LoadOptions& options = {});

/// The path of every file that was read.
const std::vector<std::string>& files_of(const Trace& trace);

}  // namespace mpitrace
