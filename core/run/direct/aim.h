// Chooses the tweak for one chance, by trials.
#pragma once

#include <functional>

#include "core/run/direct/chance.h"

namespace kiln {

// What a tweak leads to: vectors that should all be short. Up to a length of 1 each is good enough. An empty list
// stands for an outcome that is of no use. It is called on many threads at once.
using TweakTrial = std::function<std::vector<Vec3>(const Tweak&)>;

// The least tweak that it finds to be good enough, or else the best; or nothing, if none is clearly better than no
// tweak. With `follows_slope` it first goes downhill from no tweak, which solves any smooth motion. Then it tries
// random ones.
std::optional<Tweak> aim(const TweakTrial& trial, bool follows_slope, std::uint64_t seed);

}  // namespace kiln
