#include "core/scene/place_order.h"

#include <unordered_map>

#include "core/geometry/shape_extent.h"
#include "core/scene/value_order.h"

namespace kiln {
namespace {

// Not the pivot, which the bodies of an imported file may all share.
Vec3 middle_of(const Shape& shape) {
  const Vec3 middle = bounds_of(shape).centre();
  return is_finite(middle) ? middle : Vec3{};
}

// Shapes and materials are numbered in the order of their users' names, so their contents stand in for the numbers.
auto substance_of(const SceneDescription& scene, BodyId id) {
  BodyDescription body = scene.bodies[id];
  const Shape* shape = &scene.shapes[body.shape];
  const Material* material = &scene.materials[body.material];
  body.shape = body.display = body.material = 0;
  return std::tuple(std::move(body), shape, material);
}

}  // namespace

std::array<double, 3> place_key(const Vec3& point, UpAxis up) {
  return up == UpAxis::kY ? std::array{point.y, point.x, point.z} : std::array{point.z, point.x, -point.y};
}

void sort_by_place(const SceneDescription& scene, std::span<BodyId> bodies, std::span<const std::uint64_t> marks) {
  using Placed = std::pair<std::array<double, 3>, BodyId>;
  std::unordered_map<std::uint32_t, Vec3> middles;  // by shape
  std::vector<Placed> placed;
  placed.reserve(bodies.size());
  for (const BodyId id : bodies) {
    const BodyDescription& body = scene.bodies[id];
    const auto [middle, is_new] = middles.try_emplace(body.shape);
    if (is_new) middle->second = middle_of(scene.shapes[body.shape]);
    placed.emplace_back(place_key(to_parent(body.pose, middle->second), scene.up), id);
  }
  const auto rest_of = [&](BodyId id) {
    return std::tuple(substance_of(scene, id), marks.empty() ? 0 : marks[id], id);
  };
  std::ranges::sort(placed, [&](const Placed& a, const Placed& b) {
    return a.first != b.first ? a.first < b.first : ValueOrder()(rest_of(a.second), rest_of(b.second));
  });
  std::ranges::transform(placed, bodies.begin(), &Placed::second);
}

}  // namespace kiln
