#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace mpitrace {

/// Throws an Error that says `what` failed, and the reason in errno.
[[noreturn]] void throw_system_error(std::string_view what);

/// An open file descriptor, with the name that errors give it.
class File {
 public:
  /// Takes the result of open(2) or the like, and throws if that failed.
  File(int descriptor, std::string name);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

  /// Fills `into`, and returns less than `size` only at the end of the file.
  size_t read(void* into, size_t size) const;
  void read_at(size_t offset, void* into, size_t size) const;
  void write(std::string_view bytes) const;
  void write_at(size_t offset, const void* bytes, size_t size) const;
  /// Some file systems report a failed write only here.
  void close();

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace mpitrace
