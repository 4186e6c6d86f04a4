#pragma once

#include <memory>
#include <string_view>

#include "support/file.h"

namespace mpitrace::recorder {

/// A rank's file, written through shared memory: no system call for a line, and nothing lost if the
/// process is killed. Blanks, which readers skip, fill the room ahead. Throws an Error if it can't grow.
class TraceFile {
 public:
  explicit TraceFile(std::unique_ptr<File> file) : file_(std::move(file)) {}
  ~TraceFile() { unmap(); }

  size_t size() const { return size_; }
  void append(std::string_view text) { replace_from(size_, text); }
  /// Replaces all from `offset` on.
  void replace_from(size_t offset, std::string_view text);
  void blank_out(size_t offset, size_t length);
  /// Cuts the blanks off the end.
  void trim();

 private:
  void map(size_t from, size_t to);
  void unmap();

  std::unique_ptr<File> file_;
  size_t size_ = 0;
  size_t size_on_disk_ = 0;
  char* window_ = nullptr;  // reaches to size_on_disk_
  size_t window_start_ = 0;
};

}  // namespace mpitrace::recorder
