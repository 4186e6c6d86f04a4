#pragma once

#include <vector>

#include "mpitrace/mpi/dialect.h"
#include "replay/arguments.h"
#include "replay/communicators/communicator.h"

namespace mpitrace {

/// The communicators that one rank comes to hold.
struct RankCommunicators {
  std::vector<CommView> constructed;  ///< for each call that builds one, in order
  FlatMap<CommView, KeyPair> strays;  ///< by CommTable::stray_key
};

/// Runs every rank's group and communicator calls against each other. The result follows Trace::ranks.
std::vector<RankCommunicators> simulate_communicators(const Trace& trace, const Dialect& dialect,
                                                      CommunicatorPool& pool, DiagnosticLog& log);

/// Whether the trace shows that a constructor returned MPI_COMM_NULL.
bool result_is_null(const Arguments& args, const Trace& trace);

/// What to say of all that an unknown call leaves unknown.
std::string reason_for_strays(const Record& call);
constexpr std::string_view kUnseenCallsReason =
    "a handle appears that no recorded call made; the tracer leaves out calls that it doesn't know, such as "
    "those newer than MPI-2, so what they made and moved is missing";

}  // namespace mpitrace
