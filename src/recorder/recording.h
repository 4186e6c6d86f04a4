#pragma once

#include <vector>

#include "recorder/argument_writer.h"

namespace mpitrace::recorder {

/// One call, from before it enters the library until it has come back.
///
/// Its line is written at once, marked as not returned, and is completed afterwards. So a run that
/// hangs or is killed leaves a trace that says where each rank was.
class RecordedCall {
 public:
  /// Gives the call a status of its own where the program ignores it.
  RecordedCall(uint16_t call_id, std::span<const Argument> arguments, const void* return_address);
  RecordedCall(const RecordedCall&) = delete;
  ~RecordedCall();

  void finish(int result);

  /// What a call needs while it runs. Each thread reuses its own.
  struct Scratch;

 private:
  void begin();
  void complete(int result, int64_t end_time);

  CallArguments call_;
  const void* return_address_;
  Scratch* scratch_ = nullptr;  // null if the call isn't recorded
  int64_t start_time_ = 0;
};

/// How many calls have reached a C wrapper on this thread.
uint64_t calls_seen_on_this_thread();
/// While it is set, this thread's calls have this site, and not that of the language binding that makes them.
const void*& caller_of_binding();
/// Tells the user, and marks the trace as incomplete.
void note_bypass(const CallSpec& call);

}  // namespace mpitrace::recorder
