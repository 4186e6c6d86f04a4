// What the generated wrappers are made of.
#pragma once

#include <array>
#include <tuple>

#include "recorder/argument_writer.h"
#include "recorder/fortran.h"
#include "recorder/recording.h"

namespace mpitrace::recorder {

template <class... Parameters>
std::tuple<Parameters...> parameters_of(int (*function)(Parameters...));

template <class Function, size_t kPosition>
using ParameterOf = std::tuple_element_t<kPosition, decltype(parameters_of(std::declval<Function*>()))>;

template <class... Parameters>
int record(uint16_t call_id, const void* return_address, int (*function)(Parameters...),
           Parameters... parameters) {
  const std::array<Argument, sizeof...(Parameters)> arguments{Argument(parameters)...};
  RecordedCall call(call_id, arguments, return_address);
  const int result = function(parameters...);
  call.finish(result);
  return result;
}

}  // namespace mpitrace::recorder

// Every Fortran argument is an address or a string's length, and no call has more than these.
#define MPITRACE_WATCH_FORTRAN(symbol, call_id)                                                         \
  void symbol(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i, void* j, \
              void* k, void* l, void* m, void* n, void* o, void* p) {                                   \
    static FortranBinding binding{#symbol, call_id};                                                    \
    binding.call({a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p}, __builtin_return_address(0));        \
  }
