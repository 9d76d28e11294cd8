#include "core/rigid/island/node_links.h"

#include <numeric>

namespace kiln {
namespace {

// A counting sort.
template <class Link, class Counts>
void list_by_node(const std::vector<Link>& links, std::size_t nodes, const Counts& counts, IndexLists& lists) {
  const auto for_ends = [&](const auto& visit) {
    for (std::uint32_t i = 0; i < links.size(); ++i) {
      if (!counts(links[i])) continue;
      if (links[i].node_a != kNone) visit(links[i].node_a, i);
      if (links[i].node_b != kNone) visit(links[i].node_b, i);
    }
  };
  lists.starts.assign(nodes + 2, 0);
  for_ends([&](std::uint32_t node, std::uint32_t /*link*/) { ++lists.starts[node + 2]; });
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  lists.indices.resize(lists.starts.back());
  for_ends([&](std::uint32_t node, std::uint32_t link) { lists.indices[lists.starts[node + 1]++] = link; });
}

}  // namespace

void NodeLinks::index(const Island& island) {
  const auto has_contacts = [](const IslandPair& pair) { return pair.contact_count > 0; };
  const auto holds = [](const IslandJoint& joint) { return !joint.state.broken; };
  list_by_node(island.pairs, island.size(), has_contacts, pairs_);
  list_by_node(island.joints, island.size(), holds, joints_);
}

}  // namespace kiln
