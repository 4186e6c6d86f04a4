#include "recorder/trace_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <string>

namespace mpitrace::recorder {
namespace {

constexpr size_t kWindowBytes = size_t{256} << 10;

}  // namespace

void TraceFile::replace_from(size_t offset, std::string_view text) {
  const size_t end = offset + text.size();
  if (window_ == nullptr || offset < window_start_ || end > size_on_disk_) map(offset, end);
  std::ranges::copy(text, window_ + (offset - window_start_));
  if (end < size_) blank_out(end, size_ - end);
  size_ = end;
}

void TraceFile::blank_out(size_t offset, size_t length) {
  if (window_ != nullptr && offset >= window_start_) {
    std::fill_n(window_ + (offset - window_start_), length, ' ');
  } else {
    file_->write_at(offset, std::string(length, ' ').data(), length);
  }
}

void TraceFile::map(size_t from, size_t to) {
  unmap();
  // Really written, so that a full disk is an error here and not a SIGBUS later.
  static const std::string* const blanks = new std::string(kWindowBytes, ' ');
  for (; size_on_disk_ < to; size_on_disk_ += kWindowBytes)
    file_->write_at(size_on_disk_, blanks->data(), kWindowBytes);
  window_start_ = from - from % static_cast<size_t>(sysconf(_SC_PAGESIZE));
  void* mapped = mmap(nullptr, size_on_disk_ - window_start_, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_POPULATE, file_->descriptor(), static_cast<off_t>(window_start_));
  if (mapped == MAP_FAILED)
    throw_system_error("can't map " + file_->name());  // NOLINT(performance-no-int-to-ptr)
  window_ = static_cast<char*>(mapped);
}

void TraceFile::unmap() {
  if (window_ != nullptr) munmap(window_, size_on_disk_ - window_start_);
  window_ = nullptr;
}

void TraceFile::trim() {
  unmap();
  if (ftruncate(file_->descriptor(), static_cast<off_t>(size_)) == 0) size_on_disk_ = size_;
}

}  // namespace mpitrace::recorder
