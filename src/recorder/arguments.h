#pragma once

#include <mpi.h>

#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "mpitrace/mpi/calls.h"

namespace mpitrace::recorder {

/// A wrapper's parameter, of any C type. Numbers and handles are read as 64-bit integers.
class Argument {
 public:
  template <class Type>
  explicit Argument(Type& parameter)
      : address_(&parameter), size_(sizeof(Type)) {  // NOLINT(bugprone-sizeof-expression)
    using Element = std::remove_all_extents_t<std::remove_pointer_t<Type>>;
    if constexpr (std::is_scalar_v<Element>)
      element_size_ = sizeof(Element);  // NOLINT(bugprone-sizeof-expression)
  }

  template <class Type>
  Type& as() const {
    return *static_cast<Type*>(address_);
  }
  int64_t value() const { return integer_at(address_, size_); }
  int64_t element(size_t position) const {
    return integer_at(as<const char*>() + position * element_size_, element_size_);
  }

 private:
  static int64_t integer_at(const void* address, size_t size) {
    int32_t narrow = 0;
    int64_t wide = 0;
    size == sizeof narrow ? std::memcpy(&narrow, address, sizeof narrow)
                          : std::memcpy(&wide, address, sizeof wide);
    return narrow + wide;
  }

  void* address_;
  uint8_t size_;
  uint8_t element_size_ = 0;
};

/// A call's arguments, beside the row that describes them.
struct CallArguments {
  const CallSpec& spec;
  std::span<const Argument> values;

  /// Null if the call has no parameter of its own for that role.
  const Argument* find(Role role) const {
    for (size_t position = 0; position < values.size(); ++position) {
      if (spec.parameters[position].role == role) return &values[position];
    }
    return nullptr;
  }
};

}  // namespace mpitrace::recorder
