#pragma once

#include <optional>

#include "recorder/arguments.h"

namespace mpitrace::recorder {

/// How many elements MPI reads or writes in the array at `position`. None where MPI ignores the
/// array, which may then be any pointer. It asks the library only local questions.
std::optional<size_t> length_of_array(const CallArguments& call, size_t position);

}  // namespace mpitrace::recorder
