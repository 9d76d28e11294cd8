#include "core/run/settle/named_findings.h"

#include <algorithm>

#include "core/rigid/stored_poses.h"

namespace kiln {
namespace {

// The contacts that were kept from an earlier state are the right way round already.
void put_first_body_first(const SceneDescription& scene, StoredState& state) {
  const std::vector<BodyInertia> inertias = body_inertias(scene);
  for (StoredContact& contact : state.contacts) {
    if (contact.b < contact.a) contact = reversed(contact, scene, inertias, state);
  }
  std::ranges::stable_sort(state.contacts, {}, [](const StoredContact& c) { return std::pair(c.a, c.b); });
}

std::vector<BodyId> islands_by_name(const std::vector<BodyId>& islands, const Renumbering& ids) {
  std::vector<BodyId> firsts(islands.size(), kNone);  // by the island's old number
  std::vector<BodyId> named = ids.arranged(islands);
  for (BodyId id = 0; id < named.size(); ++id) {
    BodyId& first = firsts[named[id]];
    first = std::min(first, id);
    named[id] = first;
  }
  return named;
}

// The worst first, and equals by name.
template <class Finding>
void renumber_findings(const Renumbering& ids, double Finding::*measure, std::vector<Finding>& findings) {
  for (Finding& finding : findings) finding.body = ids(finding.body);
  std::ranges::stable_sort(findings, {}, [&](const Finding& one) { return std::pair(-(one.*measure), one.body); });
}

}  // namespace

Settled by_name(Settled settled, const SceneOrder& order, const SceneDescription& named) {
  const Renumbering& ids = order.bodies;
  settled.state = order(std::move(settled.state));
  put_first_body_first(named, settled.state);
  settled.report = order(std::move(settled.report));
  settled.islands = islands_by_name(settled.islands, ids);
  settled.fell_out = ids.sorted(std::move(settled.fell_out));
  settled.unstable = ids.sorted(std::move(settled.unstable));
  for (RestlessBody& restless : settled.restless) restless.deformable = order.deformables(restless.deformable);
  for (StuckBody& stuck : settled.stuck) stuck.other = ids(stuck.other);
  renumber_findings(ids, &RestlessBody::speed, settled.restless);
  renumber_findings(ids, &StuckBody::depth, settled.stuck);
  renumber_findings(ids, &MovedBody::distance, settled.moved_far);
  return settled;
}

}  // namespace kiln
