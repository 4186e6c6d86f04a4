#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace mpitrace {

/// Implementations of one family share their raw handles and constants.
enum class Family : uint8_t { kMpich, kOpenMpi, kMicrosoft, kStandardAbi };

/// A raw value for each Family, in its order.
using RawValues = std::array<int64_t, 4>;
constexpr int64_t kNoValue = std::numeric_limits<int64_t>::max();

/// One number for the signed, unsigned and sign-extended spellings of a 32-bit value.
constexpr int64_t normalize_raw(int64_t raw) { return raw >> 32 == 0 ? static_cast<int32_t>(raw) : raw; }

constexpr int64_t raw_value_in(Family family, const RawValues& values) {
  return normalize_raw(values[static_cast<size_t>(family)]);
}

/// The sizes in bytes of the C types that differ between platforms.
struct Platform {
  int long_size = 8;
  int long_double_size = 16;
  int wchar_size = 4;
  int address_size = 8;
};

/// How a constructor finds lb and ub.
enum class BoundsRule : uint8_t {
  kStandard,   ///< markers are inherited, and every type without them is padded
  kMpich,      ///< markers aren't inherited, and only a struct of several datatypes is padded
  kOldMpich,   ///< markers are inherited, and only a struct without them is padded
  kMicrosoft,  ///< as kOldMpich, but a struct drops its members' padding and may be packed
};

enum class DimsAlgorithm : uint8_t { kNone, kOpenMpi, kMpich, kMpich32, kMpichLegacy, kMicrosoft };

struct Implementation {
  std::string_view name;
  Family family;
  Platform platform;
  BoundsRule bounds;
  DimsAlgorithm dims;
};

std::span<const Implementation> implementations();

/// Throws an Error with the nearest name if there is no such implementation.
const Implementation& implementation_named(std::string_view name);

/// A bit for each of implementations(), in its order.
using ImplementationSet = uint8_t;
constexpr ImplementationSet kEveryImplementation = 0x7f;

ImplementationSet set_of(const Implementation& implementation);
ImplementationSet set_of(Family family);

}  // namespace mpitrace
