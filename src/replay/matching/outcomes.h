#pragma once

#include <vector>

#include "mpitrace/support/figure.h"
#include "mpitrace/support/flat_map.h"
#include "support/spool.h"

namespace mpitrace {

/// An operation of one rank: its call's index, and its place within an MPI_Startall.
using OperationId = uint64_t;

/// How an operation ended, as far as the trace says.
struct Outcome {
  enum class Cancel : uint8_t { kNotAsked, kAsked, kWorked, kFailed };
  static constexpr int32_t kNotGiven = -1;
  static constexpr int32_t kNoSource = -2;  ///< the status of a receive from MPI_PROC_NULL

  OperationId operation = 0;
  Figure bytes;
  int32_t source = kNotGiven;  ///< a rank in the communicator
  int32_t tag = kNotGiven;
  Cancel cancel = Cancel::kNotAsked;
  bool never_completed = false;

  bool says_nothing() const {
    return !bytes.known() && source == kNotGiven && tag == kNotGiven && cancel == Cancel::kNotAsked &&
           !never_completed;
  }
  /// Adds what a later call says of the same operation.
  void update(const Outcome& later);
};

/// One rank's outcomes. They are learned in the order that operations end, and needed in the order
/// that they start.
class Outcomes {
 public:
  void add(const Outcome& outcome, Spool& spool);
  void finish(Spool& spool);

  class Reader {
   public:
    Reader(const Outcomes& outcomes, const Spool& spool) : outcomes_(outcomes), spool_(spool) {}
    /// Operations must be asked for in ascending order. The result lasts until the next is.
    const Outcome& take(OperationId operation) {
      if (!outcomes_.blocks_.empty()) look_up(operation);
      return found_;
    }

   private:
    [[gnu::noinline]] void look_up(OperationId operation);

    const Outcomes& outcomes_;
    const Spool& spool_;
    size_t next_block_ = 0;
    Words unread_;
    Buffer<Word> scratch_;
    Outcome found_;
  };

 private:
  std::vector<Outcome> recent_;
  std::vector<Extent> blocks_;  // each sorted, and all past the one before
  OperationId last_stored_ = 0;
  FlatMap<Outcome> late_;  // those that missed their block
};

}  // namespace mpitrace
