#pragma once

#include <sys/stat.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/file.h"

namespace mpitrace::cli {

/// Standard output, or the file that -o names. A regular file is replaced only by a whole result:
/// that is written beside it and renamed, and removed again on an error or a fatal signal.
class Destination {
 public:
  /// An empty path, or "-", is standard output.
  explicit Destination(const std::string& path);
  ~Destination();

  /// Throws an Error if it is one of these files.
  void require_apart_from(std::span<const std::string> inputs) const;
  bool is_terminal() const { return is_terminal_; }
  bool takes_colour() const;

  void write(std::string_view text);
  void commit();

 private:
  File& file();

  std::string path_;
  std::optional<struct stat> existing_;
  std::string final_path_;  // with links followed; empty if it is written directly
  std::string temporary_path_;
  std::optional<File> file_;
  bool is_terminal_ = false;
};

}  // namespace mpitrace::cli
