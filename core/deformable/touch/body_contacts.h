// Finds the contacts of deformables with a body. Their points meet its convex pieces and its triangles; and its own
// corners, edges and round cores meet their triangles and edges, so that nothing pokes or slips between the points.
#pragma once

#include "core/deformable/touch/contact.h"
#include "core/deformable/touch/facet_tree.h"

namespace kiln {

void add_body_contacts(const Layout& layout, const FacetTree& tree, const Paths& paths, const NearBody& body,
                       std::vector<PointContact>& contacts);

}  // namespace kiln
