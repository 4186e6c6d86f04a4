#pragma once

#include <string>

#include "mpitrace/report/summary.h"

namespace mpitrace {

/// What page.js draws, as JSON of bounded size that is safe inside a script element.
/// Byte counts are strings, since JavaScript's numbers would round them.
std::string chart_data(const Summary& summary);

}  // namespace mpitrace
