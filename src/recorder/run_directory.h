#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "support/file.h"

namespace mpitrace::recorder {

struct RankFile {
  std::unique_ptr<File> file;
  std::string directory;
  int64_t run_start = 0;  ///< in nanoseconds since 1970; the same on all ranks
};

/// Makes this rank's file in the first of NAME, NAME-2, NAME-3... that no other run has used. All ranks
/// of a run choose the same one, with no message between them. Throws an Error if it can't.
RankFile create_rank_file(int rank, int world_size);

}  // namespace mpitrace::recorder
