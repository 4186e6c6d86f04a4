#include "recorder/call_sites.h"

#include <fmt/format.h>
#include <link.h>

#include <cerrno>
#include <span>

#include "support/json_text.h"

namespace mpitrace::recorder {
namespace {

struct Place {
  std::string_view module = "?";
  uintptr_t address = 0;  // in the module's file, once that is found
};

/// dladdr would also search the module's symbols, which takes a thousand times as long.
int look_in_module(dl_phdr_info* module, size_t /*size*/, void* wanted) {
  Place& place = *static_cast<Place*>(wanted);
  for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || place.address - module->dlpi_addr - segment.p_vaddr >= segment.p_memsz)
      continue;
    const std::string_view path =
        *module->dlpi_name != '\0' ? module->dlpi_name : program_invocation_short_name;
    place = {path.substr(path.rfind('/') + 1), place.address - module->dlpi_addr};
    return 1;
  }
  return 0;
}

}  // namespace

const CallSite& CallSites::at(const void* return_address) {
  std::unique_ptr<CallSite>& site = known_[return_address];
  if (site) return *site;
  // One less lies in the call instruction, and so on the right source line.
  Place place{.address = reinterpret_cast<uintptr_t>(return_address) - 1};
  dl_iterate_phdr(look_in_module, &place);
  const std::string_view name = place.module;
  const bool is_in_mpi = name.starts_with("libmpi.") || name.starts_with("libmpich.") ||
                         name.starts_with("mca_") || name.starts_with("libmca_");
  site = std::make_unique<CallSite>(
      CallSite{json_string(fmt::format("{}+{:#x}", name, place.address)), is_in_mpi});
  return *site;
}

}  // namespace mpitrace::recorder
