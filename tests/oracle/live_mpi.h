#pragma once

#include <unistd.h>

#include "support/harness.h"
#include "support/text.h"

namespace mpitrace::test {

/// For tests that run programs under the MPI that the build found. Without one they are skipped.
class LiveMpi : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!exists(Path(MPITRACE_BINARY_DIR) / "libmpitrace-record.so"))
      GTEST_SKIP() << "this build found no MPI";
    is_open_mpi =
        contains(read_file(Path(MPITRACE_BINARY_DIR) / "mpi_declarations.txt"), "ompi_communicator_t");
  }

  /// The options keep Open MPI on this machine, and from spinning on its few cores.
  std::string launcher(int ranks) const {
    const std::string options =
        std::string(" --oversubscribe --mca btl self,vader --mca osc pt2pt,sm --mca mpi_yield_when_idle 1") +
        (geteuid() == 0 ? " --allow-run-as-root" : "");
    return "timeout 200 " MPITRACE_MPIEXEC + (is_open_mpi ? options : "") + " -n " + std::to_string(ranks) +
           " ";
  }

  Ran record(int ranks, const std::string& program) const {
    return shell(launcher(ranks) + "env LD_PRELOAD=$BUILD/libmpitrace-record.so " + program, scratch);
  }

  Scratch scratch;
  Path run = scratch / "mpitrace-run";
  bool is_open_mpi = false;
};

}  // namespace mpitrace::test
