#pragma once

#include "mpitrace/report/diff.h"
#include "trace/input.h"

namespace mpitrace {

/// Reads what `--format json` wrote, in bounded memory however many calls it lists.
void read_saved_report(Input& input, Snapshot& snapshot);

}  // namespace mpitrace
