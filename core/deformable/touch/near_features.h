// Finds the contacts of deformables with themselves and with each other. It keeps a list of the pairs of features that
// are near, and searches again only around points that have strayed. What it keeps never changes what it finds.
#pragma once

#include "core/deformable/touch/contact.h"
#include "core/deformable/touch/facet_tree.h"
#include "core/deformable/touch/nearest.h"

namespace kiln {

class NearFeatures {
 public:
  NearFeatures(const Layout& layout, const FacetTree& tree) : layout_(layout), tree_(tree) {}

  // Must follow each time that the tree takes new paths.
  void search();

  void add_contacts(const Paths& paths, std::vector<PointContact>& contacts);

 private:
  struct Pair {
    Tetrahedron nodes{};
    Features features = Features::kTwoEdges;
    double skin = 0;
    Vec3 parting;  // a direction along which they were clear of each other
  };
  using Branches = std::pair<std::uint32_t, std::uint32_t>;  // of the tree; one twice, to search within it

  template <class Next>
  bool descend(Branches branches, const Next& next) const;
  void search_below(Branches top, std::vector<Pair>& found) const;
  void test_facets(const Facet& a, const Facet& b, std::vector<Pair>& found) const;
  void test_features(const Tetrahedron& nodes, Features features, std::vector<Pair>& found) const;
  double skin_between(const Tetrahedron& nodes, Features features) const;
  std::optional<PointContact> contact_of(const Pair& pair, const Paths& paths) const;

  const Layout& layout_;
  const FacetTree& tree_;
  std::vector<Pair> pairs_;
};

}  // namespace kiln
