// The impact events of deformables.
#pragma once

#include "core/deformable/contact/contact_forces.h"

namespace kiln {

// After a solved substep with this memory, and before it is committed. An impact is the first touch of a
// deformable and a body, or of two deformables. It is given to `events` once its load has passed its peak, with the
// impulse until then.
void note_impacts(const IslandLayout& layout, std::span<const ContactForces::ActiveContact> contacts,
                  const Paths& paths, double memory, std::vector<Event>& events);

}  // namespace kiln
