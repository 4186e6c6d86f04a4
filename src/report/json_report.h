#pragma once

#include <functional>

#include "mpitrace/report/summary.h"
#include "report/tables/output.h"

namespace mpitrace {

/// `list_calls`, if given, writes the entries in the format of make_json_array_format.
void write_json_report(const Summary& summary, const std::function<void(const TextSink&)>& list_calls,
                       Output& out);

}  // namespace mpitrace
