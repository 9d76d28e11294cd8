// What the choice of a method depends on.
#pragma once

#include <optional>

#include "core/solver/gauss_seidel/batch.h"

namespace kiln {

struct ProblemTraits {
  bool small = false;     // by its number of nodes
  bool heavy = false;     // some body bears on one that is over a hundred times lighter, which Gauss-Seidel iterations
                          // cannot hold up
  bool linked = false;    // it has direct links
  bool assembly = false;  // they join most of it, so Newton's matrix is nearly a tree
  double least_scale = 0, greatest_scale = 0;  // of the nodes that its groups join
};

ProblemTraits traits_of(const Problem& problem);

// Nothing unless floats would be quicker, and can hold the problem.
std::optional<LaneUnits> float_units(const Problem& problem, const ProblemTraits& traits);

// About the residual that floats cannot get below.
double float_residual(const Problem& problem);

}  // namespace kiln
