#include "recorder/fortran.h"

#include <dlfcn.h>

#include <tuple>

#include "recorder/recording.h"

namespace mpitrace::recorder {
namespace {

void* find_library_function(const char* symbol, const void* caller) {
  if (void* global = dlsym(RTLD_NEXT, symbol)) return global;
  // A plugin, such as a Python module, has its libraries to itself.
  Dl_info plugin{};
  dladdr(caller, &plugin);
  return dlsym(dlopen(plugin.dli_fname, RTLD_LAZY | RTLD_NOLOAD), symbol);
}

}  // namespace

void FortranBinding::call(const Arguments& arguments, const void* return_address) {
  if (library_function == nullptr) library_function = find_library_function(symbol, return_address);
  const uint64_t seen_before = calls_seen_on_this_thread();
  caller_of_binding() = return_address;
  std::apply(
      [this](auto... each) {
        reinterpret_cast<void (*)(decltype(each)...)>(library_function.load())(each...);
      },
      arguments);
  caller_of_binding() = nullptr;
  if (calls_seen_on_this_thread() == seen_before) note_bypass(call_table()[call_id]);
}

}  // namespace mpitrace::recorder
