// What the solver's lanes need before Highway; see core/base/lane_targets.h.
#pragma once

#include <atomic>
#include <cfloat>
#include <cstring>

#include "core/base/lane_targets.h"
#include "core/solver/gauss_seidel/batch.h"
