#pragma once

#include <string>
#include <vector>

#include "cli/invocation.h"

namespace mpitrace::cli {

/// Throws an Error for wrong usage. If help or the version was asked for, it prints that and the
/// result has nothing to run.
Invocation parse_command_line(std::vector<std::string> arguments);

}  // namespace mpitrace::cli
