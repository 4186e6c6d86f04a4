#pragma once

#include <string_view>

#include "mpitrace/report/summary.h"
#include "report/tables/output.h"

namespace mpitrace {

/// One page that needs no other file. The summary must have Summary::all_traffic.
void write_html_report(const Summary& summary, std::string_view title, Output& out);

}  // namespace mpitrace
