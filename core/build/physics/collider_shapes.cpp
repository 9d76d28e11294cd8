#include "core/build/physics/collider_shapes.h"

#include "core/geometry/shape_extent.h"
#include "core/geometry/tapered_shapes.h"
#include "core/geometry/tessellate.h"
#include "core/scene/spec/identity.h"

namespace kiln {
namespace {

using Form = PhysicsFile::Form;

constexpr double kSameScale = 1e-4;  // files hold scales in single precision, and often as products
constexpr double kEndless = 1e4;     // m: the side of a sheet that stands for a plane with two sides

SharedShape shared_shape(Shape shape) { return std::make_shared<ShapeWithDisplay>(ShapeWithDisplay{std::move(shape)}); }

Shape upright_shape(const PhysicsFile::Geometry& given, const Vec3& scale) {
  if (given.form == Form::kBox) return {{{Box{times(given.size, scale) / 2}}}};
  const auto make = given.form == Form::kCapsule ? capsule_shape : cone_shape;
  return make(given.radius * scale.x, given.top_radius * scale.x, given.height * scale.y / 2);
}

Shape plane_shape(const PhysicsFile::Geometry& given, const Mat3& stretch, double metres) {
  if (!given.is_two_sided && given.size.x == kInfinity && given.size.z == kInfinity) {
    const Vec3 normal = normalized(transposed(inverse(stretch)).y);
    return {{{Plane{}, {.rotation = rotation_between(kUnitY, normal)}}}};
  }
  const auto half = [&](int axis) {
    const Vec3& along = stretch.column(axis);
    return (given.size[axis] < kInfinity ? along * given.size[axis] : normalized(along) * (kEndless / metres)) / 2;
  };
  const Vec3 x = half(0), z = half(2);
  return as_it_is(repaired({{{-x - z, z - x, x + z, x - z}, {{0, 1, 2}, {0, 2, 3}}}}));
}

// A primitive that is stretched out of its form, as a sphere into an egg, becomes the hull of its facets.
Shape primitive_shape(const PhysicsFile::Geometry& given, const Mat3& stretch, double metres) {
  if (given.form == Form::kPlane) return plane_shape(given, stretch, metres);
  const Vec3 scale = abs(Vec3{stretch.x.x, stretch.y.y, stretch.z.z});
  const double noise = kSameScale * min_component(scale);
  const bool is_sheared = length({stretch.y.x, stretch.z.x, stretch.z.y}) > kSameScale * max_component(scale);
  const bool keeps_form =
      given.form == Form::kBox ||
      (std::abs(scale.x - scale.z) <= noise && (given.form == Form::kCone || std::abs(scale.x - scale.y) <= noise));
  if (keeps_form && !is_sheared) {
    const bool is_upside_down = stretch.y.y < 0 && given.radius != given.top_radius;
    return posed(upright_shape(given, scale), {.rotation = about_axis_degrees(kUnitX, is_upside_down ? 180 : 0)});
  }
  const TriangleMesh facets = transformed(tessellate(upright_shape(given, splat(1))).mesh, {stretch});
  return {{{Hull{std::make_shared<ConvexHull>(build_convex_hull(facets.vertices))}}}};
}

// Turns y to the axis.
Mat3 turn_to(int axis) {
  return axis == 0 ? Mat3{-kUnitY, kUnitX, kUnitZ} : axis == 1 ? kIdentity : Mat3{kUnitX, kUnitZ, -kUnitY};
}

}  // namespace

PlacedCollider ColliderShapes::place(const PhysicsFile::Collider& given, const ImportedNode& owner, const Mat3& stretch,
                                     const ShapeRequest& request) {
  const PhysicsFile::Geometry& geometry = given.geometry;
  const Affine in_body = Affine{stretch} * import_.within(owner.root, given.node);
  PlacedCollider placed{&given, in_body * Affine{import_.conversion().axes * import_.conversion().scale}};
  if (determinant(in_body.linear) == 0) return placed;

  // A mesh is in the scene's unit and axes already.
  const bool is_mesh = geometry.form == Form::kMesh;
  const SplitTransform own = split(is_mesh ? in_body : placed.placement * Affine{turn_to(geometry.axis)});
  const std::string label = import_.label_of(given.node) + ": ";
  if (!(length(own.pose.position) < kLargestNumber)) owner.origin.fail(label + "its transform is not finite; mend it");
  const SharedShape mesh = is_mesh ? mesh_shape(given, owner, own.stretch, request) : nullptr;

  std::string key = spec::identity_of(mesh.get(), geometry.form, geometry.size, geometry.radius, geometry.top_radius,
                                      geometry.height, geometry.is_two_sided, own.pose.rotation.w + 0.0);
  for (const Vec3& vector :
       {own.pose.position, own.pose.rotation.vector(), own.stretch.x, own.stretch.y, own.stretch.z})
    key += spec::identity_of(vector + Vec3{});  // -0 becomes 0
  SharedShape& shape = known_[key];
  if (!shape) {
    const auto make = [&] { return is_mesh ? mesh->shape : primitive_shape(geometry, own.stretch, metres_); };
    shape = shared_shape(posed(owner.origin.blame(make, label), own.pose));
    if (geometry.form != Form::kPlane && !kSizeRange.holds(max_component(bounds_of(shape->shape).size())))
      owner.origin.fail(label + "its collider's size is beyond the limits of 1e-9 and 1e9; check its scale");
  }
  placed.shape = shape;
  return placed;
}

SharedShape ColliderShapes::mesh_shape(const PhysicsFile::Collider& given, const ImportedNode& owner,
                                       const Mat3& stretch, const ShapeRequest& request) {
  const std::string label = import_.label_of(given.node);
  const auto load = [&]() -> const RepairedMesh& { return import_.rigid_source({given.geometry.surface}); };
  const RepairedMesh& source = owner.origin.blame(load, label + ": ");
  spec::MeshCollider options = owner.settings->collider;
  // Other engines take the hull of a flat floor.
  const bool takes_form = given.geometry.as && (source.repairs.winding.closed || !is_flat(source));
  if (takes_form && !options.as.given()) options.as.set(*given.geometry.as, owner.origin);
  return meshes_.shape_of(source, stretch, {options, request, owner.origin, label});
}

SharedShape ColliderShapes::compound_of(std::span<const PlacedCollider* const> colliders) {
  if (colliders.size() == 1) return colliders[0]->shape;
  std::string key = "compound";
  for (const PlacedCollider* collider : colliders) key += spec::identity_of(collider->shape.get());
  SharedShape& known = known_[key];
  if (known) return known;
  Shape compound;
  for (const PlacedCollider* collider : colliders)
    std::ranges::copy(collider->shape->shape.parts, std::back_inserter(compound.parts));
  return known = shared_shape(std::move(compound));
}

const MassProperties& ColliderShapes::mass_of(const SharedShape& shape) {
  const auto found = masses_.find(shape);
  return found != masses_.end() ? found->second : masses_[shape] = mass_properties(shape->shape);
}

}  // namespace kiln
