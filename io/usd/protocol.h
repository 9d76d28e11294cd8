// What kiln and its companion, kiln-usd, agree on. The companion includes nothing else of kiln's.
//
//   kiln-usd PROTOCOL check                                does nothing
//   kiln-usd PROTOCOL read FILE render|proxy [VARIANT...]  prints the composed stage as CBOR
//   kiln-usd PROTOCOL write FILE                           fills the file with the layer that its input describes
//
// docs/internals/usd.md has the details. A failure's cause goes to standard error.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln {

inline constexpr const char* kUsdProtocol = "1";  // raise it with every change to the arguments or the data

// The companion's exit statuses, beside 0.
inline constexpr int kUsdBadInput = 2, kUsdFailed = 3, kUsdOtherProtocol = 4;

inline constexpr std::size_t kMostUsdNodes = 2'000'000;  // with every instance's own

// A layer is sent as its text, but for the time samples and long arrays of numbers, which are most of it and come
// first.
enum class UsdRecord : std::uint8_t {
  kOpenPrim,    // its name
  kClosePrim,   // nothing
  kAttribute,   // of the open prim, as in "double3 xformOp:translate". Its value or its samples follow.
  kValue,       // as text
  kTextSample,  // a time code and a value, as text
  kTuples,      // doubles: for each sample its time code, and then the numbers that its text would have
  kLayer,       // the text of all the rest, which ends the input
};

struct UsdRecordHead {
  std::uint64_t kind = 0, bytes = 0;  // those that follow
};

}  // namespace kiln
