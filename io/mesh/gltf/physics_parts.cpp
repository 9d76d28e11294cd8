#include "io/mesh/gltf/physics_parts.h"

#include <algorithm>

#include "core/scene/limits.h"

namespace kiln::gltf {
namespace {

using Form = PhysicsFile::Form;

constexpr Range kNotNegative{0, kInfinity};

double infinite_if_zero(double value) { return value == 0 ? kInfinity : value; }

CombineRule combine_rule(const std::optional<JsonValue>& given) {
  constexpr std::string_view kWords[] = {"average", "minimum", "maximum", "multiply"};
  constexpr CombineRule kRules[] = {CombineRule::kMean, CombineRule::kMin, CombineRule::kMax, CombineRule::kProduct};
  return given ? kRules[given->keyword_index(kWords)] : CombineRule::kDefault;
}

PhysicsFile::Limit joint_limit(const JsonValue& given) {
  given.forbid_together("linearAxes", "angularAxes");
  PhysicsFile::Limit limit{.is_angular = given.has("angularAxes"),
                           .low = given.number_or("min", -kInfinity),
                           .high = given.number_or("max", kInfinity)};
  const JsonValue axes = given.at(limit.is_angular ? "angularAxes" : "linearAxes");
  for (const JsonValue& axis : axes.items()) limit.axes.push_back(static_cast<int>(axis.integer(0, 2)));
  std::ranges::sort(limit.axes);
  if (limit.axes.empty() || std::ranges::adjacent_find(limit.axes) != limit.axes.end())
    axes.fail_expecting("one to three different axes");
  if (const std::optional<double> stiffness = given.optional_number("stiffness", kNotNegative))
    limit.softness = {*stiffness, given.number_or("damping", 0, kNotNegative)};
  return limit;
}

PhysicsFile::Drive joint_drive(const JsonValue& given) {
  constexpr std::string_view kTypes[] = {"linear", "angular"}, kModes[] = {"force", "acceleration"};
  return {.is_angular = given.at("type").keyword_index(kTypes) == 1,
          .is_per_mass = given.at("mode").keyword_index(kModes) == 1,
          .axis = static_cast<int>(given.at("axis").integer(0, 2)),
          .position = given.number_or("positionTarget", 0),
          .speed = given.number_or("velocityTarget", 0),
          .stiffness = given.number_or("stiffness", 0, kNotNegative),
          .damping = given.number_or("damping", 0, kNotNegative),
          .force_limit = given.number_or("maxForce", kInfinity, kNotNegative)};
}

// A collider that is in several systems is wanted if any of them is, as the layers of Blender's exporter need.
bool refuses(const JsonValue& filter, const JsonValue& other) {
  const std::vector<JsonValue> systems = items_at(other, "collisionSystems");
  const auto lists_one = [&](std::string_view key) {
    return std::ranges::any_of(items_at(filter, key), [&](const JsonValue& listed) {
      return std::ranges::count(systems, listed.text(), &JsonValue::text) > 0;
    });
  };
  return lists_one("notCollideWithSystems") ||
         (filter.has("collideWithSystems") && !systems.empty() && !lists_one("collideWithSystems"));
}

}  // namespace

std::vector<JsonValue> items_at(const std::optional<JsonValue>& object, std::string_view key) {
  const std::optional<JsonValue> list = object ? object->find(key) : std::nullopt;
  return list ? list->items() : std::vector<JsonValue>();
}

std::optional<PhysicsFile::Geometry> implicit_shape(const JsonValue& given) {
  const std::string& type = given.at("type").text();
  const JsonValue values = given.find(type).value_or(given);  // they all have defaults
  if (type == "box") {
    return {{Form::kBox, values.has("size") ? values.at("size").vec3(kSizeRange) : splat(1)}};
  }
  if (type == "plane") {
    return {{.form = Form::kPlane,
             .size = {values.number_or("sizeX", kInfinity, kSizeRange), 0,
                      values.number_or("sizeZ", kInfinity, kSizeRange)},
             .is_two_sided = values.boolean_or("doubleSided", false)}};
  }
  if (type == "sphere") {
    const double radius = values.number_or("radius", 0.5, kSizeRange);
    return {{Form::kCapsule, {}, radius, radius}};
  }
  if (type != "capsule" && type != "cylinder") return std::nullopt;
  const bool is_capsule = type == "capsule";
  const PhysicsFile::Geometry shape{is_capsule ? Form::kCapsule : Form::kCone,
                                    {},
                                    values.number_or("radiusBottom", 0.25, kGapRange),
                                    values.number_or("radiusTop", 0.25, kGapRange),
                                    values.number_or("height", 0.5, is_capsule ? kGapRange : kSizeRange)};
  if (shape.radius + shape.top_radius == 0) values.fail("one of its ends needs a radius");
  return shape;
}

PhysicsFile::Mass motion_mass(const JsonValue& motion) {
  PhysicsFile::Mass mass;
  if (const auto given = motion.optional_number("mass", kNotNegative)) mass.mass = infinite_if_zero(*given);
  if (const auto given = motion.find("centerOfMass")) mass.centre = given->vec3(kCoordinateRange);
  if (const auto given = motion.find("inertiaDiagonal")) {
    const auto [x, y, z] = given->vec3(kNotNegative);
    mass.moments = {infinite_if_zero(x), infinite_if_zero(y), infinite_if_zero(z)};
  }
  if (const auto given = motion.find("inertiaOrientation")) {
    given->require_size(4, "[x, y, z, w]");
    const Quat axes{given->item(0).number(), given->item(1).number(), given->item(2).number(), given->item(3).number()};
    if (!std::isnormal(dot(axes, axes))) given->fail_expecting("a unit quaternion");
    mass.axes = normalized(axes);
  }
  return mass;
}

PhysicsFile::Material physics_material(const JsonValue& given) {
  constexpr double kUsualFriction = 0.6;
  constexpr Range kFriction{0, 1e6};
  return {.friction = given.number_or("dynamicFriction", kUsualFriction, kFriction),
          .static_friction = given.number_or("staticFriction", kUsualFriction, kFriction),
          .restitution = given.number_or("restitution", 0, {0, 1}),
          .friction_rule = combine_rule(given.find("frictionCombine")),
          .restitution_rule = combine_rule(given.find("restitutionCombine"))};
}

PhysicsFile::Joint physics_joint(const JsonValue& given) {
  PhysicsFile::Joint joint;
  for (const JsonValue& limit : items_at(given, "limits")) joint.limits.push_back(joint_limit(limit));
  for (const JsonValue& drive : items_at(given, "drives")) joint.drives.push_back(joint_drive(drive));
  return joint;
}

std::vector<std::array<std::uint32_t, 2>> passing_filters(std::span<const JsonValue> filters) {
  constexpr std::size_t kMostFilters = 2000;
  if (filters.size() > kMostFilters)
    filters[kMostFilters].fail("this is past the limit of " + counted(kMostFilters, "filter") + "; share equal ones");
  std::vector<std::array<std::uint32_t, 2>> pairs;
  for (std::uint32_t a = 0; a < filters.size(); ++a) {
    for (std::uint32_t b = a; b < filters.size(); ++b) {
      if (refuses(filters[a], filters[b]) || refuses(filters[b], filters[a])) pairs.push_back({a, b});
    }
  }
  return pairs;
}

}  // namespace kiln::gltf
