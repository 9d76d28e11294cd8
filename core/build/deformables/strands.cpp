// Ropes and hair.
#include "core/build/bodies/released_skin.h"
#include "core/build/deformables/facts.h"
#include "core/build/deformables/hair_roots.h"
#include "core/build/deformables/pin_target.h"
#include "core/build/deformables/slack_line.h"
#include "core/geometry/tessellate.h"
#include "core/math/elementary.h"

namespace kiln {
namespace {

// Fibres slide on each other, so a bundle bends as a solid rod of these moduli would, in pascals.
constexpr double kRopeBendingModulus = 1e6, kHairBendingModulus = 3e7;
constexpr double kBendOverTwist = 1.3;  // EI / GJ of a round rod, which is 1 + Poisson's ratio

Rope rod_of(const spec::Rod& given, double usual_radius, double bending_modulus, const Draft& draft) {
  const BuildContext& context = draft.context;
  const auto stated_or = [&](const spec::Field<double>& field, double otherwise) {
    return field.given() ? context.converted(field) : otherwise;
  };
  Rope rope{.radius = given.radius.value_or(usual_radius)};
  const double area = kPi * square(rope.radius);
  const double modulus = context.converted(given.youngs_modulus, bending_modulus);
  rope.mass_per_length = stated_or(given.mass_per_length, context.scene.materials[draft.item.material].density * area);
  rope.stretch_stiffness =
      stated_or(given.stretch_stiffness, given.youngs_modulus.given() ? modulus * area : kInfinity);
  rope.bend_stiffness = stated_or(given.bend_stiffness, modulus * area * square(rope.radius) / 4);
  rope.twist_stiffness = stated_or(given.twist_stiffness, rope.bend_stiffness / kBendOverTwist);
  return rope;
}

// At equal steps along a line of straight pieces.
std::vector<Vec3> spaced_along(const std::vector<Vec3>& corners, int segments) {
  std::vector<double> distances{0};
  for (std::size_t i = 1; i < corners.size(); ++i)
    distances.push_back(distances.back() + length(corners[i] - corners[i - 1]));
  std::vector<Vec3> points;
  for (std::size_t piece = 0; std::ssize(points) < segments;) {
    const double distance = distances.back() * static_cast<double>(points.size()) / segments;
    while (distances[piece + 1] < distance) ++piece;
    const double share = (distance - distances[piece]) / (distances[piece + 1] - distances[piece]);
    points.push_back(corners[piece] + (corners[piece + 1] - corners[piece]) * share);
  }
  points.push_back(corners.back());
  return points;
}

std::vector<Vec3> listed_line(const spec::Rope& given) {
  forbid_together(given.points, given.from, given.to, given.length);
  const std::vector<Vec3>& points = *given.points;
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (length(points[i] - points[i - 1]) < kSizeRange.low)
      given.points.origin().item(i).fail("this point is the same as the one before; remove it");
  }
  return given.rod.segments.given() ? spaced_along(points, static_cast<int>(*given.rod.segments)) : points;
}

std::vector<Vec3> spanning_line(const spec::Rope& given, double radius, const Draft& draft) {
  if (!given.from.given() || !given.to.given()) given.origin.fail("a rope needs from and to, or points");
  const Vec3 from = *given.from, to = *given.to;
  const double distance = length(to - from), whole = given.length.value_or(distance);
  if (distance < kSizeRange.low) given.to.fail("the two ends are at the same place; move them apart");
  if (whole < distance * (1 - 1e-4)) {
    given.length.fail("the ends are " + rounded_text(distance, 6) +
                      " apart, which is more than this; leave it out for a straight rope");
  }
  const auto usual = static_cast<spec::Int>(std::clamp(std::floor(whole / (4 * radius)), 2.0, 50.0));
  const auto segments = static_cast<int>(given.rod.segments.value_or(usual));
  if (whole <= distance * (1 + 1e-9)) return spaced_along({from, to}, segments);
  if (segments < 2) given.rod.segments.fail("a slack rope needs at least 2 segments");
  const SceneDescription& scene = draft.context.scene;
  const Vec3 down = unrotate(draft.pose.rotation, normalized_or(scene.gravity, -up_vector(scene.up)));
  return slack_line(from, to, whole, segments, down);
}

// The surface that hair grows on, in the frame that the draft is then given.
TriangleMesh scalp_of(const spec::Hair& given, Draft& draft) {
  constexpr TessellationDetail kFine{192};  // so that roots on a round shape are not inside it
  forbid_together(given.body, given.shape);
  if (given.shape.given()) return tessellate(draft.shape(given.shape), kFine).mesh;
  if (!given.body.given()) given.origin.fail("hair needs a body or a shape to grow on");
  forbid("hair on a body is placed by that body; remove this", given.common.placement.position,
         given.common.placement.rotation);
  draft.scalp = &given.body;
  const PinTarget target = target_named(given.body, spec::Pin().bone, {}, draft);
  if (target.item != kNone) given.body.fail("hair grows only on a body or a character, and this is a deformable");
  if (target.body == kNone) {
    draft.pose = target.figure->placement(0);
    return transformed(target.figure->surface(0).mesh, to_affine(inverse(draft.pose)));
  }
  const BodyDescription& body = draft.context.scene.bodies[target.body];
  const Shape& shape = draft.context.scene.shapes[body.shape];
  if (has_plane(shape)) given.body.fail("a plane has no end; give the hair a shape of its own, such as a flat box");
  draft.pose = body.pose;
  if (has_animation(shape))
    return transformed(surface_at_start(body, draft.context.scene), to_affine(inverse(body.pose)));
  return tessellate(shape, kFine).mesh;
}

std::vector<HairRoot> roots_of(const spec::Hair& given, const TriangleMesh& scalp, double radius, const Draft& draft) {
  const RootRequest request{static_cast<std::size_t>(*given.count), 2.5 * radius, draft.context.seed + *given.seed};
  std::vector<HairRoot> roots =
      scatter_roots(scalp, inverse(draft.file.pose) * draft.pose, region_of(given.region), request);
  if (roots.empty()) given.region.fail("none of the surface is in the region; move or enlarge it");
  if (roots.size() < request.count) {
    given.origin.fail("only " + std::to_string(roots.size()) + " of " + std::to_string(request.count) +
                      " strands found room on the surface; lower count or radius");
  }
  return roots;
}

}  // namespace

void make_form(const spec::Rope& given, Draft& draft) {
  Rope rope = rod_of(given.rod, draft.millimetres(5), kRopeBendingModulus, draft);
  rope.rests_straight = *given.rests_straight;
  std::vector<Vec3>& points = draft.item.points;
  points = given.points.given() ? listed_line(given) : spanning_line(given, rope.radius, draft);

  const auto last = static_cast<std::uint32_t>(points.size() - 1);
  draft.spacing = kInfinity;
  for (std::uint32_t i = 0; i < last; ++i) {
    const Vec3 segment = points[i + 1] - points[i];
    draft.spacing = std::min(draft.spacing, length(segment));
    if (segment == Vec3{} || (i > 0 && dot(normalized(segment), normalized(points[i] - points[i - 1])) < -0.9999))
      given.origin.fail("the rope doubles back on itself at " + point_text(points[i]) + "; round the turn off");
  }
  rope.strand_starts = {0, last + 1};
  draft.places = {{"start", {0}}, {"end", {last}}, {"ends", {0, last}}};
  draft.item.form = std::move(rope);
}

void make_form(const spec::Hair& given, Draft& draft) {
  Rope rope = rod_of(given.rod, draft.millimetres(1), kHairBendingModulus, draft);
  const auto segments = static_cast<int>(given.rod.segments.value_or(8));
  const double whole = *given.length, variation = *given.length_variation;
  draft.check_point_count(static_cast<double>(*given.count) * (segments + 1), "lower count or segments");

  Pin pin{.clamps = true};
  const TriangleMesh scalp = scalp_of(given, draft);
  std::vector<Vec3>& points = draft.item.points;
  for (const HairRoot& root : roots_of(given, scalp, rope.radius, draft)) {
    const Vec3 direction = normalized(root.normal + reject(*given.comb, root.normal));
    const Vec3 step = direction * (whole * (1 - variation * root.draw) / segments);
    pin.points.push_back(points.size());
    for (int i = 0; i <= segments; ++i) points.push_back(root.point + root.normal * (1.25 * rope.radius) + step * i);
    draft.places["tips"].push_back(points.size() - 1);
  }
  rope.strand_starts = pin.points;
  rope.strand_starts.push_back(points.size());
  draft.spacing = whole * (1 - variation) / segments;
  draft.item.pins.push_back(std::move(pin));
  draft.item.form = std::move(rope);
}

}  // namespace kiln
