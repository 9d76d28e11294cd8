// Finds the contacts of deformables with a body. Their points meet its convex pieces and its triangles; and its own
// corners, edges and round cores meet their triangles and edges, so that nothing pokes or slips between the points.
#pragma once

#include "core/deformable/contact/facet_tree.h"
#include "core/deformable/contact/point_contact.h"

namespace kiln {

void add_body_contacts(const IslandLayout& layout, const FacetTree& tree, const Paths& paths,
                       std::span<const NearBody> bodies, FoundContacts& contacts);

}  // namespace kiln
