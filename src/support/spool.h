#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "support/file.h"
#include "support/words.h"

namespace mpitrace {

/// A stretch of words in a Spool.
struct Extent {
  const Word* memory = nullptr;  ///< null once the spool has spilled
  uint64_t file_offset = 0;      ///< in words
  uint32_t size = 0;

  Extent part(size_t offset, size_t count) const {
    return {memory != nullptr ? memory + offset : nullptr, file_offset + offset,
            static_cast<uint32_t>(count)};
  }
};

/// Append-only storage: memory up to a budget, then a nameless temporary file. Safe across threads.
class Spool {
 public:
  explicit Spool(size_t memory_bytes) : memory_left_(memory_bytes / sizeof(Word)) {}

  Extent append(Words words);
  /// The words of `extent`. They are read into `scratch` if they aren't in memory.
  Words read(const Extent& extent, Buffer<Word>& scratch) const;

 private:
  Word* reserve_memory(size_t count);

  std::mutex mutex_;
  std::vector<std::unique_ptr<Word[]>> slabs_;
  std::span<Word> slab_room_;
  size_t memory_left_;
  std::unique_ptr<File> file_;
  uint64_t file_size_ = 0;
};

}  // namespace mpitrace
