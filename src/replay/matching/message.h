#pragma once

#include "mpitrace/mpi/datatype.h"
#include "replay/matching/outcomes.h"

namespace mpitrace {

/// Messages and receives match only within one context: a communicator's id, with the number of a
/// pair of partitioned requests above it.
using Context = uint64_t;

/// A point-to-point message, as its sender leaves it for the receiver.
struct Message {
  Figure bytes;
  Context context = 0;
  OperationId operation = 0;
  int32_t tag = 0;
  Signature signature = kUnknownSignature;
  /// A message that the trace lacks may have come before it, so its place in the order is unknown.
  bool follows_a_loss = false;
};

/// What the first pass found out about a rank's point-to-point calls.
struct Correspondent {
  /// It can't have sent anything that the trace lacks.
  bool sends_are_whole = false;
  bool receives_are_whole = false;
  /// Its threads' calls may have reached the library in another order than the trace's.
  bool threaded = false;
  FlatMap<Outcome::Cancel> cancelled_sends;
};

}  // namespace mpitrace
