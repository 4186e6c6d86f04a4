#pragma once

#include <functional>
#include <string_view>

namespace mpitrace {

/// Takes output piece by piece, in order, from one thread at a time.
using TextSink = std::function<void(std::string_view)>;

}  // namespace mpitrace
