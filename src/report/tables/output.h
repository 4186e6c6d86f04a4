#pragma once

#include "mpitrace/support/text_sink.h"
#include "support/buffer.h"

namespace mpitrace {

/// Text on its way to a sink, in pieces large enough for a system call each.
class Output : public TextBuffer {
 public:
  explicit Output(const TextSink& sink) : sink_(sink) {}

  void end_line() {
    push('\n');
    constexpr size_t kPieceBytes = size_t{64} << 10;
    if (size() >= kPieceBytes) flush();
  }
  void flush() {
    sink_(text());
    clear();
  }
  /// For text that comes in large pieces already.
  const TextSink& flushed_sink() {
    flush();
    return sink_;
  }

 private:
  const TextSink& sink_;
};

}  // namespace mpitrace
