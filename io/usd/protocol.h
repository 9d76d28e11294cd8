// What kiln and its companion, kiln-usd, agree on. The companion includes nothing else of kiln's.
//
//   kiln-usd PROTOCOL read FILE render|proxy [VARIANT...]
//
// prints the composed stage as CBOR, as docs/internals/usd.md describes it. A failure's cause goes to standard error.
#pragma once

#include <cstddef>

namespace kiln {

inline constexpr const char* kUsdProtocol = "1";  // raise it with every change to the arguments or the reply

// The companion's exit statuses, beside 0.
inline constexpr int kUsdBadInput = 2, kUsdFailed = 3, kUsdOtherProtocol = 4;

inline constexpr std::size_t kMostUsdNodes = 2'000'000;  // with every instance's own

}  // namespace kiln
