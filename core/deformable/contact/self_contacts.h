// Finds the contacts of deformables with themselves and with each other. It caches the pairs of features that are
// within the speculative margin, and searches again only around points that have left it. The cache never changes the
// result.
#pragma once

#include "core/deformable/contact/facet_tree.h"
#include "core/deformable/contact/point_contact.h"
#include "core/deformable/contact/proximity.h"

namespace kiln {

class SelfContacts {
 public:
  SelfContacts(const IslandLayout& layout, const FacetTree& tree) : layout_(layout), tree_(tree) {}

  // Must follow each time that the tree takes new paths.
  void search();

  // Features that are just apart count only if all their nodes are `pressed`, since only then can they have a load.
  void add_contacts(const Paths& paths, std::span<const std::uint8_t> pressed, FoundContacts& contacts);

 private:
  struct Pair {
    Tetrahedron nodes{};
    Features features = Features::kTwoEdges;
    double skin = 0;
    Vec3 separating_axis;  // the last separating axis
  };
  using Branches = std::pair<std::uint32_t, std::uint32_t>;  // of the tree; one twice, to search within it

  template <class Next>
  bool descend(Branches branches, const Next& next) const;
  void search_below(Branches top, std::vector<Pair>& found) const;
  void test_facets(const Facet& a, const Facet& b, std::vector<Pair>& found) const;
  void test_features(const Tetrahedron& nodes, Features features, std::vector<Pair>& found) const;
  double skin_between(const Tetrahedron& nodes, Features features) const;
  std::optional<PointContact> contact_of(const Pair& pair, const Paths& paths, const Nearest& end) const;

  const IslandLayout& layout_;
  const FacetTree& tree_;
  std::vector<Pair> pairs_;
};

}  // namespace kiln
