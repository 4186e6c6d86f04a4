#pragma once

#include "trace/trace.h"

namespace mpitrace {

/// Finds from the calls what neither the options nor a header gave: the size of the world, and the
/// implementations that fit the raw handles.
void survey(Trace& trace);

}  // namespace mpitrace
