// Chooses which samples of a body become keys.
#pragma once

#include <optional>
#include <span>

#include "core/frame/frame.h"

namespace kiln {

// Returns the samples to keep, in order, with the first and the last among them. With no `error` that is all of them.
// Otherwise, when a reader interpolates between the keys, no point within `radius` of the poses' origin is farther
// than `error` from its place in any sample; and the samples on both sides of a change in sleep or presence are kept.
std::vector<std::size_t> choose_keys(std::span<const BodySample> samples, double radius, std::optional<double> error);

}  // namespace kiln
