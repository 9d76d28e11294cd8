#include "core/forces/water.h"

#include "core/base/error.h"
#include "core/geometry/mass_properties.h"
#include "core/geometry/united_shape.h"

namespace kiln {
namespace {

struct FarthestFrom {
  Vec3 centre;  // of volume, in the primitive's frame

  double operator()(const Plane& /*plane*/) const { return 0; }
  double operator()(const Sphere& sphere) const { return sphere.radius; }
  double operator()(const Box& box) const { return length(box.half_size); }
  double operator()(const Capsule& capsule) const { return capsule.radius + capsule.half_length; }
  double operator()(const Cylinder& cylinder) const { return length({cylinder.radius, cylinder.half_height, 0}); }
  double operator()(const Cone& cone) const {
    return std::max(length({cone.radius, cone.half_height + centre.y, 0}),
                    length({cone.top_radius, cone.half_height - centre.y, 0}));
  }
  double operator()(const Hull& hull) const { return among(hull.hull->vertices); }
  double operator()(const Mesh& mesh) const { return among(mesh.mesh->vertices); }

  double among(const std::vector<Vec3>& vertices) const {
    double farthest = 0;
    for (const Vec3& vertex : vertices) farthest = std::max(farthest, length(vertex - centre));
    return farthest;
  }
};

double trace(const Mat3& m) { return m.x.x + m.y.y + m.z.z; }

double turns_at(const Wave& wave, const Vec3& point, double time) {
  return dot(point, wave.direction) / wave.length - time / wave.period + wave.phase;
}

// The water around one piece: a flat surface, and a uniform flow.
struct LocalWater {
  double level = 0;  // over the piece's centre
  Vec3 slope, velocity, acceleration;
};

// Linear (Airy) waves on deep water, each averaged over the piece as if its volume were spread normally. Ripples
// therefore leave a large hull still.
LocalWater water_around(const Water& water, const Vec3& up, const FloatingShape::Piece& piece, const Pose& pivot,
                        double time) {
  const Vec3 centre = to_parent(pivot, piece.centre);
  const double depth = water.level - dot(centre, up);
  LocalWater local{depth, {}, water.current, {}};
  for (const Wave& wave : water.waves) {
    const double number = 2 * kPi / wave.length, frequency = 2 * kPi / wave.period;
    const Vec3 along = unrotate(pivot.rotation, wave.direction);
    const double variance = trace(piece.gyration) / 2 - dot(along, piece.gyration * along);
    const double amplitude = wave.amplitude * math::exp(-square(number) * variance / 2);
    const double orbit = amplitude * math::exp(-number * std::max(depth, 0.0));
    const double turns = turns_at(wave, centre, time);
    const double sine = math::sin_pi(2 * turns), cosine = math::cos_pi(2 * turns);
    local.level += amplitude * cosine;
    local.slope -= wave.direction * (amplitude * number * sine);
    local.velocity += (wave.direction * cosine + up * sine) * (orbit * frequency);
    local.acceleration += (wave.direction * sine - up * cosine) * (orbit * square(frequency));
  }
  return local;
}

// The volume under the surface, and its moment about the piece's centre along world axes.
Submerged wet_part(const FloatingShape::Piece& piece, const Quat& rotation, const LocalWater& local, const Vec3& up) {
  const double steepness = length(up - local.slope), depth = local.level / steepness;
  if (depth <= -piece.radius) return {};
  if (depth >= piece.radius) return {piece.volume, {}};
  const Quat to_world = rotation * piece.part.pose.rotation;
  const Vec3 normal = unrotate(to_world, (up - local.slope) / steepness);
  const Vec3& centre = piece.outline_centre;
  const double level = depth + dot(normal, centre);
  const Primitive& primitive = piece.part.primitive;
  const Submerged wet = piece.thickness > 0
                            ? submerged_shell(*std::get<Mesh>(primitive).mesh, piece.thickness, {normal, level})
                            : submerged_part(primitive, normal, level);
  return {wet.volume * piece.fill, rotate(to_world, wet.moment - centre * wet.volume) * piece.fill};
}

FloatingShape::Piece piece_of(const Part& part) {
  const MassProperties solid = summed_mass_properties(Shape{{part}});
  if (solid.volume <= 0) return {};
  const Hull* hull = std::get_if<Hull>(&part.primitive);
  const Mesh* mesh = std::get_if<Mesh>(&part.primitive);
  const MassProperties outline =
      summed_mass_properties(Shape{{Part{hull != nullptr ? Hull{hull->hull} : part.primitive}}});
  const double thickness = mesh != nullptr ? shell_thickness(*mesh) : 0;
  const double radius = std::visit(FarthestFrom{outline.centre}, part.primitive) + thickness;
  return {part,
          solid.volume,
          solid.centre,
          radius,
          solid.inertia * (1 / solid.volume),
          solid.volume / outline.volume,
          outline.centre,
          thickness};
}

Waterline waterline_in(const FloatingShape::Piece& piece, const Quat& rotation, const LocalWater& local,
                       const Vec3& up) {
  const double steepness = length(up - local.slope);
  const Vec3 normal = unrotate(rotation, (up - local.slope) / steepness);
  return {normal, local.level / steepness + dot(normal, piece.centre)};
}

}  // namespace

FloatingShape::FloatingShape(const Shape& shape) {
  // Round parts that overlap are cut as facets at every evaluation, so they get half as many around as for their mass.
  constexpr int kSegments = 48;
  Shape solids;
  std::vector<Part> sheets;
  for (const Part& part : shape.parts) {
    const Mesh* mesh = std::get_if<Mesh>(&part.primitive);
    if (mesh == nullptr || mesh->solid) {
      solids.parts.push_back(part);
    } else if (shell_thickness(*mesh) > 0) {  // a closed soup is all hollow
      sheets.push_back(part);
    }
  }
  std::vector<Part> parts = united(solids, kSegments).value_or(solids).parts;
  parts.insert(parts.end(), sheets.begin(), sheets.end());
  double volume = 0;
  for (const Part& part : parts) {
    const Piece piece = piece_of(part);
    if (piece.volume > 0) pieces.push_back(piece);
    volume += piece.volume;
  }
  size = math::cbrt(volume);

  if (!may_be_hollow(shape)) return;
  hollows = Hollows(shape);
  try {
    envelope = piece_of({Hull{std::make_shared<ConvexHull>(build_convex_hull(hollows.surface().vertices))}});
  } catch (const InputError&) {
    hollows = {};  // too flat to hold anything
  }
}

double FloatingShape::radius_about(const Vec3& point) const {
  double radius = envelope.volume > 0 ? length(envelope.centre - point) + envelope.radius : 0;
  for (const Piece& piece : pieces) radius = std::max(radius, length(piece.centre - point) + piece.radius);
  return radius;
}

Waterline waterline_of(const Water& water, const Vec3& up, const FloatingShape& shape, const Pose& pivot, double time) {
  return waterline_in(shape.envelope, pivot.rotation, water_around(water, up, shape.envelope, pivot, time), up);
}

double water_level(const Water& water, const Vec3& point, double time) {
  double level = water.level;
  for (const Wave& wave : water.waves) level += wave.amplitude * math::cos_pi(2 * turns_at(wave, point, time));
  return level;
}

double highest_crest(const Water& water) {
  double crest = water.level;
  for (const Wave& wave : water.waves) crest += wave.amplitude;
  return crest;
}

Load water_load(const Water& water, const Surroundings& surroundings, const Subject& body, double time) {
  const Pose turned = Pose{{}, body.pose.rotation} * inverse(body.frame);  // the pivot, from the centre of mass
  const Pose pivot{body.pose.position + turned.position, turned.rotation};
  const Vec3 local_spin = unrotate(pivot.rotation, body.angular_velocity);
  const FloatingShape& shape = *body.shape;
  const double size = body.dry_faces.empty() ? shape.size : math::cbrt(shape.envelope.volume);
  const double quadratic = water.drag_coefficient / (2 * size);
  Load load;
  const auto add = [&](const FloatingShape::Piece& piece, const LocalWater& local, const Submerged& wet) {
    if (wet.volume <= 0) return;
    const double displaced = water.density * wet.volume;
    const Vec3 arm = to_parent(turned, piece.centre) + wet.moment / wet.volume;
    const Vec3 relative = body.velocity + cross(body.angular_velocity, arm) - local.velocity;
    const double rate = water.damping + quadratic * length(relative);
    const Vec3 force = (local.acceleration - surroundings.gravity - relative * rate) * displaced;
    const Vec3 momentum = piece.gyration * local_spin;  // angular, for a unit of mass
    const double spin_rate = water.damping + quadratic * std::sqrt(std::abs(dot(local_spin, momentum)));
    load += {force, cross(arm, force) - rotate(pivot.rotation, momentum) * (displaced * spin_rate), displaced * rate,
             displaced * spin_rate};
  };

  double dry_volume = 0;
  if (!body.dry_faces.empty()) {
    const FloatingShape::Piece& envelope = shape.envelope;
    const LocalWater local = water_around(water, surroundings.up, envelope, pivot, time);
    const Submerged dry =
        shape.hollows.dry_volume(body.dry_faces, waterline_in(envelope, pivot.rotation, local, surroundings.up));
    add(envelope, local, {dry.volume, rotate(pivot.rotation, dry.moment - envelope.centre * dry.volume)});
    dry_volume = std::max(0.0, dry.volume);
  }
  for (const FloatingShape::Piece& piece : shape.pieces) {
    const LocalWater local = water_around(water, surroundings.up, piece, pivot, time);
    Submerged wet = wet_part(piece, pivot.rotation, local, surroundings.up);
    if (piece.thickness > 0 && wet.volume > 0) {
      // A soup's triangles are its outside, so its shell lies within the basins as far as they have room.
      const double within = std::min(dry_volume, wet.volume);
      dry_volume -= within;
      wet = {wet.volume - within, wet.moment * (1 - within / wet.volume)};
    }
    add(piece, local, wet);
  }
  return load;
}

}  // namespace kiln
