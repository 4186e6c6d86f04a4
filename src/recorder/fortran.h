#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace mpitrace::recorder {

/// Stands before one of the library's Fortran entry points. Some of those go through the C
/// wrappers and some don't, and only watching each call tells which.
struct FortranBinding {
  using Arguments = std::array<void*, 16>;

  void call(const Arguments& arguments, const void* return_address);

  const char* symbol;
  uint16_t call_id;
  std::atomic<void*> library_function = nullptr;
};

}  // namespace mpitrace::recorder
