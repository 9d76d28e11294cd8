#include "core/collision/contact_cache.h"

#include "core/math/wide.h"

namespace kiln {
namespace {

// Both are chosen, as a trade between searching seldom and keeping an error for long.
constexpr int kMostUses = 32;
constexpr double kMostDrift = 0.8;  // of the graze depth, so 40% of the overlap that is allowed

// A contact stays with no point of a curved surface, nor with one that moves by itself.
bool can_cache(const Placement& body) {
  return !body.collider->has_curves && !deforms(body) && body.surface_velocity == Vec3{};
}

// What the contacts of a pair need of each body.
struct Carrier {
  WideMat3 turn;  // since they were last brought up to date
  Wide3 position, velocity, spin;
};

// The point stays with the carrier, and the normal with the owner. This is bend_at for such a contact.
KILN_INLINE void carry_contact(const Carrier& owner, const Carrier& carrier, double side, Vec3& own_arm,
                               Vec3& carried_arm, Contact& contact) {
  const Wide3 normal = owner.turn * contact.normal, arm = carrier.turn * carried_arm;
  const Wide3 point = (carrier.position - owner.position) + arm;
  const double height = dot(normal, point - owner.turn * own_arm);
  const Wide3 foot = point - normal * height, swing = cross(carrier.spin, arm);
  const Wide3 passing = (carrier.velocity + swing) - owner.velocity, slip = passing - cross(owner.spin, foot);
  const Wide3 bend =
      cross(carrier.spin, swing) - cross(owner.spin, passing) + normal * dot(cross(owner.spin, normal), slip);
  contact.normal = narrow(normal);
  own_arm = narrow(foot);
  carried_arm = narrow(arm);
  contact.gap = height * side;
  contact.bend = contact.owner == NormalOwner::kNeither ? Vec3{} : narrow(bend * side);
}

// A plane's points are as far off as need be.
bool is_the_smaller(const Collider& body, const Collider& other) {
  return !body.has_planes && (other.has_planes || body.radius < other.radius);
}

}  // namespace

ContactCache start_cache(const Placement& a, const Placement& b, const ContactQuery& query) {
  return {a.rotation, b.rotation,   b.position - a.position,
          0,          query.margin, can_cache(a) && can_cache(b) ? kMostUses : 0};
}

KILN_HOT bool update_cached_contacts(const Placement& a, const Placement& b, const ContactQuery& query,
                                     std::vector<Contact>& contacts, ContactCache& cache) {
  if (cache.uses_left == 0 || deforms(a) || deforms(b)) return false;
  const Twist &va = a.velocity, &vb = b.velocity;
  const Vec3 offset = b.position - a.position, &before = cache.offset;
  const bool a_is_smaller = is_the_smaller(*a.collider, *b.collider);
  const double lever = (a_is_smaller ? a : b).collider->radius;
  const Vec3 passing = a_is_smaller ? vb.at(-offset) - va.linear : vb.linear - va.at(offset);
  const double coming = (length(passing) + length(vb.angular - va.angular) * lever) * query.dt;
  // Whatever the search left out was beyond its margin, and must still be out of reach.
  const double room = query.search_distance + cache.margin - query.margin - coming;
  if (!(cache.drift < room)) return false;

  const Quat turn_a = a.rotation * conjugate(cache.rotation_a);
  const Quat turn_b = b.rotation * conjugate(cache.rotation_b);
  const Mat3 axes_a = to_matrix(turn_a), axes_b = to_matrix(turn_b);
  const double drift = cache.drift + length(offset - (a_is_smaller ? axes_b : axes_a) * before) +
                       2 * length((conjugate(turn_a) * turn_b).vector()) * lever;
  if (!(drift < room && drift < kMostDrift * query.limits.graze_depth)) return false;

  cache = {a.rotation, b.rotation, offset, drift, cache.margin, cache.uses_left - 1};
  const Carrier of_a{wide(axes_a), {}, wide(va.linear), wide(va.angular)};
  const Carrier of_b{wide(axes_b), wide(offset), wide(vb.linear), wide(vb.angular)};
  for (Contact& contact : contacts) {
    if (contact.owner == NormalOwner::kB) {
      carry_contact(of_b, of_a, -1, contact.arm_b, contact.arm_a, contact);
    } else {
      carry_contact(of_a, of_b, 1, contact.arm_a, contact.arm_b, contact);
    }
    contact.drive = {};
    contact.sliding = contact.sliding && contact.is_loaded();
    contact.awaited = false;
  }
  return true;
}

}  // namespace kiln
