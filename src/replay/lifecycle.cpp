#include "replay/lifecycle.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mpitrace {

void Lifecycle::take(Rule rule) {
  if (rule == Rule::kAbort) {
    stopped_ = true;
    reporter_.error(Code::kAborted, [] { return "the program aborted here"; });
    return;
  }
  if (rule == Rule::kInit && std::exchange(initialized_, true)) {
    reporter_.error(Code::kRepeatedInit, [] {
      return "this rank starts a second time; do its calls come from two runs, or two copies of a file?";
    });
  }
  open_ += rule == Rule::kInit || rule == Rule::kSessionInit ? 1 : -1;
  finalized_ = open_ <= 0 && rule != Rule::kInit && rule != Rule::kSessionInit;
}

void Lifecycle::never_returned(Requests& requests) {
  const Record& call = context_.call;
  if (call.spec().rule == Rule::kAbort) return;
  stopped_ = true;
  // The first few ranks are listed one by one, and the rest by the call that they wait in.
  constexpr size_t kRanksListedAlone = 8;
  const uint64_t subject =
      join_keys(context_.slot < kRanksListedAlone ? context_.rank + 1 : 0, call.spec().id);
  reporter_.report(Severity::kError, Code::kNeverReturned, subject, [&] {
    std::vector<std::string> details;
    for (const Role role : {Role::kDest, Role::kSource, Role::kTarget, Role::kRoot, Role::kTag}) {
      if (call[role].is_given())
        details.push_back(fmt::format("{} {}", call.spec().name_of(role), describe(call[role])));
    }
    if (call[Role::kComm].is_given()) details.push_back("on " + context_.comm().view.name());
    const std::string awaited = call.spec().rule == Rule::kComplete ? requests.describe_awaited() : "";
    return fmt::format("rank {} was still waiting here{}{} when the run ended", context_.rank, awaited,
                       details.empty() ? "" : fmt::format(" ({})", fmt::join(details, ", ")));
  });
}

void Lifecycle::finish() {
  // Damage at the very end has its own error, and may be all that hides MPI_Finalize.
  if (!may_go_on() || context_.call.spec().id == kLostCallsId) return;
  reporter_.report(Severity::kError, Code::kCutOff, 0,
                   [] { return "this is the rank's last call, and it never reached MPI_Finalize"; });
}

}  // namespace mpitrace
