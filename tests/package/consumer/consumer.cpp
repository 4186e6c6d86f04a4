#include <mpitrace/mpi/basic_types.h>
#include <mpitrace/mpi/dims.h>
#include <mpitrace/replay/replay.h>

#include <iostream>

int main(int argc, char** argv) {
  using namespace mpitrace;
  std::cout << *vector_layout(BoundsRule::kStandard, 3, 2, 4, number_layout(8, 1)).extent() << '\n';
  std::cout << dims_create(implementation_named("mpich-legacy").dims, 100, Dims{0, 0})[0] << '\n';
  Replay replay(load_trace(std::vector<std::string>(argv + 1, argv + argc)));
  RankEntries entries = replay.entries_of(1);
  for (Entry entry; entries.next(entry);) {
    if (entry.transfer.send_bytes.known())
      std::cout << entry.call << ' ' << *entry.transfer.send_bytes << '\n';
  }
}
