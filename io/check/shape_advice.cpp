#include "core/base/error.h"
#include "core/geometry/mass_properties.h"
#include "core/geometry/shape_extent.h"
#include "core/mesh/containment.h"
#include "core/mesh/fitted.h"
#include "core/text/text.h"
#include "io/check/advice.h"

namespace kiln {
namespace {

constexpr double kCloseFit = 0.97;  // of the simpler shape's volume
constexpr std::size_t kCheapVertexCount = 64;

bool is_piece(const Part& part) {
  const auto* hull = std::get_if<Hull>(&part.primitive);
  return hull != nullptr && hull->mass;
}

std::optional<std::string> self_crossing(const Shape& shape) {
  for (const Part& part : shape.parts) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    if (mesh == nullptr || !mesh->solid) continue;
    std::int64_t pairs = 0;
    Vec3 near;
    SurfaceIndex(*mesh->mesh).for_each_crossing([&](std::uint32_t triangle, std::uint32_t) {
      if (pairs++ == 0) near = to_parent(part.pose, mesh->mesh->vertices[mesh->mesh->triangles[triangle][0]]);
    });
    if (pairs == 0) continue;
    return "is a solid whose surface crosses itself at " + counted(pairs, "pair") + " of triangles, the first near " +
           point_text(near) +
           R"(, so it has hidden faces that slow its collisions; unite its parts, or use "as": "hull")";
  }
  return std::nullopt;
}

// The name of a cheaper form with nearly the shape's volume.
const char* simpler_form(const Shape& shape, bool dynamic) {
  const auto* mesh = shape.parts.size() == 1 ? std::get_if<Mesh>(&shape.parts[0].primitive) : nullptr;
  const auto* convex = shape.parts.size() == 1 ? std::get_if<Hull>(&shape.parts[0].primitive) : nullptr;
  if (mesh != nullptr ? !mesh->solid || mesh->animation : convex == nullptr) return nullptr;
  const std::vector<Vec3>& vertices = mesh != nullptr ? mesh->mesh->vertices : convex->hull->vertices;
  if (vertices.size() <= kCheapVertexCount && !(dynamic && mesh != nullptr)) return nullptr;
  try {
    const ConvexHull hull = build_convex_hull(vertices);
    const double volume = mass_properties(shape).volume;
    if (volume < 0.995 * enclosed_mass_properties(triangulate(hull)).volume) return nullptr;  // its hollows matter
    const std::pair<const char*, Part (*)(const ConvexHull&)> fits[] = {
        {"sphere", fit_sphere}, {"box", fit_box}, {"capsule", fit_capsule}, {"cylinder", fit_cylinder}};
    for (const auto& [name, fit] : fits) {
      if (volume >= kCloseFit * mass_properties({{fit(hull)}}).volume) return name;
    }
    return mesh != nullptr ? "hull" : nullptr;
  } catch (const InputError&) {
    return nullptr;  // too thin for a hull
  }
}

std::optional<std::string> costly_collider(const Shape& shape, bool dynamic) {
  const char* form = simpler_form(shape, dynamic);
  if (form == nullptr) return std::nullopt;
  return "has a costly shape where a " + std::string(form) +
         " fits to within 3% of its volume; use \"as\": " + in_quotes(form);
}

std::optional<std::string> hidden_part(const Shape& shape) {
  if (shape.parts.size() < 2) return std::nullopt;
  std::vector<std::uint32_t> finite_parts;
  std::vector<Aabb> boxes;
  for (std::uint32_t i = 0; i < shape.parts.size(); ++i) {
    if (std::holds_alternative<Plane>(shape.parts[i].primitive)) continue;
    finite_parts.push_back(i);
    boxes.push_back(bounds_of({{shape.parts[i]}}));
  }
  Bvh tree;
  tree.build(boxes);
  Containment containment;
  std::optional<std::string> message;
  for (std::uint32_t item = 0; item < boxes.size() && !message; ++item) {
    const Part& inner = shape.parts[finite_parts[item]];
    if (is_piece(inner)) continue;
    const Aabb core = grown(boxes[item], -1e-6 * length(boxes[item].size()));
    tree.query([&](const Aabb& box) { return contains(box, core); },
               [&](std::uint32_t other) {
                 const auto is_within = [&](const Vec3& point) {
                   return containment.holds(shape.parts[finite_parts[other]], point);
                 };
                 if (other == item || !std::ranges::all_of(outline_points({{inner}}), is_within)) return;
                 message = "has its part " + std::to_string(finite_parts[item]) + " hidden inside part " +
                           std::to_string(finite_parts[other]) +
                           ", where it adds no mass and touches nothing; remove it, or move it";
               });
  }
  return message;
}

}  // namespace

void advise_on_shapes(const SceneDescription& scene, std::vector<Advice>& advice) {
  struct Users {
    BodyId first = kNone;  // a dynamic one, if there is any
    std::int64_t count = 0;
  };
  std::vector<Users> users(scene.shapes.size());
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    auto& [first, count] = users[scene.bodies[id].shape];
    if (count++ == 0 || (is_ever_dynamic(scene.bodies[id]) && !is_ever_dynamic(scene.bodies[first]))) first = id;
  }
  for (const Users& user : users) {
    if (user.count == 0) continue;
    const BodyDescription& body = scene.bodies[user.first];
    const Shape& shape = scene.shapes[body.shape];
    const std::string subject =
        in_quotes(body.name) +
        (user.count > 1 ? " (and " + std::to_string(user.count - 1) + " more of its shape) " : " ");
    const auto add = [&](const char* kind, const std::optional<std::string>& message) {
      if (message) advice.push_back({kind, subject + *message, user.first});
    };
    const bool is_decomposed = body.display != kNone && std::ranges::all_of(shape.parts, is_piece);
    if (is_ever_dynamic(body)) add("wrong_unit", unlikely_size(bounds_of(shape), scene.unit));
    add("self_crossing", self_crossing(is_decomposed ? scene.shapes[body.display] : shape));
    add("costly_collider", costly_collider(shape, is_ever_dynamic(body)));
    add("hidden_part", hidden_part(shape));
  }
}

}  // namespace kiln
