#pragma once

#include <memory>
#include <string>

#include "mpitrace/support/flat_map.h"

namespace mpitrace::recorder {

struct CallSite {
  std::string json;  ///< such as "libfoo.so+0x1a2b", which addr2line takes
  bool is_in_mpi_library = false;
};

/// Names the places that calls return to.
class CallSites {
 public:
  const CallSite& at(const void* return_address);

 private:
  FlatMap<std::unique_ptr<CallSite>, const void*> known_;
};

}  // namespace mpitrace::recorder
