#include "core/rigid/contact/turned_contacts.h"

namespace kiln {
namespace {

// One body of a pair.
struct ContactSide {
  const Collider* collider = nullptr;
  Quat rotation;
  Twist velocity;
};

ContactSide side_of(const Island& island, const IslandPair& pair, std::uint32_t node) {
  if (node == kNone) return {pair.fixed->collider, pair.fixed->rotation, pair.fixed->velocity};
  const BodyState& body = island.bodies[node];
  return {island.model->bodies[island.ids[node]].collider, body.motion.pose.rotation, body.expected};
}

// The velocity of a contact that is at `arm` on the body which carries its point.
Vec3 travel_on(const ContactSide& carrier, std::uint32_t piece, const Vec3& arm, const Vec3& outward,
               const Vec3& other_spin) {
  const std::vector<Convex>& convexes = carrier.collider->convexes;
  if (piece >= convexes.size() || !convexes[piece].is_curved()) return carrier.velocity.at(arm);
  const auto own = [&](const Vec3& vector) { return unrotate(carrier.rotation, vector); };
  const Twist velocity{own(carrier.velocity.linear), own(carrier.velocity.angular)};
  return rotate(carrier.rotation,
                contact_travel(convexes[piece], own(arm), own(outward), velocity.at(convexes[piece].origin),
                               velocity.angular, own(other_spin)));
}

void turn_contact(const ContactSide& a, const ContactSide& b, double time, Contact& contact) {
  const bool a_owns = contact.owner == NormalOwner::kA;
  const Vec3& owner_spin = (a_owns ? a : b).velocity.angular;
  const Vec3 travel = a_owns ? travel_on(b, contact.piece_b, contact.arm_b, -contact.normal, owner_spin)
                             : travel_on(a, contact.piece_a, contact.arm_a, contact.normal, owner_spin);
  contact.arm_a += (travel - a.velocity.linear) * time;
  contact.arm_b += (travel - b.velocity.linear) * time;
  contact.normal = normalized(contact.normal + cross(owner_spin, contact.normal) * time);
  contact.bend = {};
}

}  // namespace

void TurnedContacts::turn(Island& island, double dt) {
  originals_.clear();
  for (const IslandPair& pair : island.pairs) {
    const ContactSide a = side_of(island, pair, pair.node_a), b = side_of(island, pair, pair.node_b);
    for (Contact& contact : pair.contacts()) {
      originals_.push_back(contact);
      if (contact.bend != Vec3{}) turn_contact(a, b, dt / 2, contact);
    }
  }
}

void TurnedContacts::restore(Island& island) {
  if (originals_.empty()) return;
  const Contact* original = originals_.data();
  for (const IslandPair& pair : island.pairs) {
    for (Contact& contact : pair.contacts()) {
      const bool sliding = contact.sliding;
      contact = *original++;
      contact.sliding = sliding;
    }
  }
  originals_.clear();
}

}  // namespace kiln
