#pragma once

#include <string_view>

#include "core/frame/shot.h"

namespace kiln {

// The body that an option names. Throws InputError, with the option's `flag` and a near name, if there is none.
BodyId find_body(const Shot& shot, std::string_view name, std::string_view flag);

template <class Predicate>
std::vector<BodyId> bodies_where(const Shot& shot, Predicate wanted) {
  std::vector<BodyId> ids;
  for (BodyId id = 0; id < shot.bodies.size(); ++id) {
    if (wanted(id)) ids.push_back(id);
  }
  return ids;
}

// The dynamic and the kinematic ones.
std::vector<BodyId> moving_bodies(const Shot& shot);

}  // namespace kiln
