#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "mpitrace/support/error.h"
#include "trace/input.h"

namespace mpitrace {

enum class Format : uint8_t { kEmpty, kJson, kDumpiBinary, kDumpiText, kDumpiMeta, kSavedReport, kForeign };

struct Recognized {
  Format format;
  std::string_view explanation = {};  ///< what it is, for a format that isn't read as a trace
};

/// Tells a file's format from its first decompressed bytes; its name plays no part.
Recognized recognize(std::string_view head);

/// What loading throws for a saved report. A caller that reads reports can go on with its bytes,
/// which may come from a pipe.
struct IsSavedReport : Error {
  IsSavedReport(const std::string& message, std::shared_ptr<Input> unread)
      : Error(message), input(std::move(unread)) {}
  std::shared_ptr<Input> input;
};

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kDumpiMagic =
    "\xff\xaa\xdd"
    "DUMPI";

}  // namespace mpitrace
