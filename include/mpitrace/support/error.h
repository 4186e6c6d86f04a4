#pragma once

#include <stdexcept>

namespace mpitrace {

/// A failure that the user can act on. Its text is shown as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Arguments that MPI forbids. The text names the argument and its value.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A count, size or bound that 64 bits can't hold.
class Overflow : public Error {
 public:
  Overflow() : Error("the result overflows 64 bits") {}
};

}  // namespace mpitrace
