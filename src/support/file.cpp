#include "support/file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "mpitrace/support/error.h"

namespace mpitrace {
namespace {

/// Repeats `step(done)` until it has moved `size` bytes or moves none.
template <class Step>
size_t transfer(size_t size, std::string_view verb, const std::string& name, const Step& step) {
  size_t done = 0;
  while (done < size) {
    const ssize_t moved = step(done);
    if (moved == 0) break;
    if (moved < 0 && errno != EINTR) throw_system_error(fmt::format("can't {} {}", verb, name));
    done += moved < 0 ? 0 : static_cast<size_t>(moved);
  }
  return done;
}

}  // namespace

void throw_system_error(std::string_view what) {
  throw Error(fmt::format("{}: {}", what, std::generic_category().message(errno)));
}

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) throw_system_error("can't open " + name_);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

size_t File::read(void* into, size_t size) const {
  return transfer(size, "read", name_, [&](size_t done) {
    return ::read(descriptor_, static_cast<char*>(into) + done, size - done);
  });
}

void File::read_at(size_t offset, void* into, size_t size) const {
  const size_t got = transfer(size, "read", name_, [&](size_t done) {
    return pread(descriptor_, static_cast<char*>(into) + done, size - done,
                 static_cast<off_t>(offset + done));
  });
  if (got < size) throw Error(name_ + " has shrunk");
}

void File::write(std::string_view bytes) const {
  transfer(bytes.size(), "write", name_,
           [&](size_t done) { return ::write(descriptor_, bytes.data() + done, bytes.size() - done); });
}

void File::write_at(size_t offset, const void* bytes, size_t size) const {
  transfer(size, "write", name_, [&](size_t done) {
    return pwrite(descriptor_, static_cast<const char*>(bytes) + done, size - done,
                  static_cast<off_t>(offset + done));
  });
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_system_error("can't write " + name_);
}

}  // namespace mpitrace
