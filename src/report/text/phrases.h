// Sentences that the text report and the HTML page share.
#pragma once

#include <string>

#include "mpitrace/report/summary.h"

namespace mpitrace {

/// Such as "4 ranks, mpich: 1.2 MiB sent in 340 calls".
std::string headline(const Summary& summary);
/// Why the figures may not be the whole story, or nothing.
std::vector<std::string> caveats(const Summary& summary);
std::string verdict_on(const GridUse& use);

}  // namespace mpitrace
