#include "io/scene/read_shapes.h"

#include "core/base/error.h"
#include "io/base/text.h"
#include "io/scene/limits.h"

namespace kiln {
namespace {

enum class ShapeType : std::uint8_t { kPlane, kSphere, kBox, kCapsule, kCylinder, kHull, kCompound };
constexpr std::string_view kShapeWords[] = {"plane", "sphere", "box", "capsule", "cylinder", "hull", "compound"};
constexpr int kDeepestCompound = 32;

// A primitive whose own axis, y, is turned to `axis`.
Shape along(const Vec3& axis, Primitive primitive) {
  return {{{std::move(primitive), {.rotation = rotation_between(kUnitY, axis)}}}};
}

Shape read_plane(const JsonValue& value, const Vec3& up) {
  value.allow_keys({"type", "normal"});
  const auto normal = value.find("normal");
  return along(normal ? normal->direction() : up, Plane{});
}

Shape read_sphere(const JsonValue& value) {
  value.allow_keys({"type", "radius"});
  return {{{Sphere{value.at("radius").number(kSizeRange)}}}};
}

Shape read_box(const JsonValue& value) {
  value.allow_keys({"type", "size"});
  return {{{Box{value.at("size").vec3(kSizeRange) / 2}}}};
}

Shape read_capsule(const JsonValue& value, const Vec3& up) {
  value.allow_keys({"type", "radius", "length"});
  const Capsule capsule{value.at("radius").number(kSizeRange), value.at("length").number({0, kSizeRange.high}) / 2};
  return capsule.half_length > 0 ? along(up, capsule) : Shape{{{Sphere{capsule.radius}}}};
}

Shape read_cylinder(const JsonValue& value, const Vec3& up) {
  value.allow_keys({"type", "radius", "height"});
  return along(up, Cylinder{value.at("radius").number(kSizeRange), value.at("height").number(kSizeRange) / 2});
}

Shape read_hull(const JsonValue& value) {
  value.allow_keys({"type", "points"});
  const JsonValue list = value.at("points");
  if (list.size() < 4) list.fail_expecting("at least 4 points");
  std::vector<Vec3> points;
  for (const JsonValue& point : list.items()) points.push_back(point.vec3({-kSizeRange.high, kSizeRange.high}));
  try {
    return {{{Hull{std::make_shared<ConvexHull>(build_convex_hull(points))}}}};
  } catch (const InputError& error) {
    list.fail(error.what());
  }
}

JsonValue type_of(const JsonValue& shape) {
  if (!shape.is_object()) shape.fail_expecting(R"(a shape such as {"type": "sphere", "radius": 1})");
  if (const auto type = shape.find("type")) return *type;
  constexpr std::string_view kType[] = {"type"};
  for (const JsonValue& member : shape.members()) {
    if (!nearest_word(member.key(), kType).empty()) member.fail("unknown key; did you mean type?");
  }
  shape.fail("the key \"type\" is missing; use " + listed(kShapeWords));
}

}  // namespace

ShapeTable::ShapeTable(const JsonValue& root, SceneContext& context) : context_(context) {
  if (const auto shapes = root.find("shapes")) {
    for (const JsonValue& member : shapes->members()) named_.emplace(member.key(), member);
  }
}

std::uint32_t ShapeTable::find(const JsonValue& value) {
  Entry& entry = entry_for(value);
  if (entry.index == kNone) {
    entry.index = static_cast<std::uint32_t>(context_.scene.shapes.size());
    context_.scene.shapes.push_back(entry.shape);
  }
  return entry.index;
}

void ShapeTable::check_named() {
  for (const auto& [name, definition] : named_) {
    if (!by_name_.contains(name)) read(definition);
  }
}

JsonValue ShapeTable::definition_of(const JsonValue& value) const {
  if (!value.is_text()) return value;
  if (const auto found = named_.find(value.text()); found != named_.end()) return found->second;
  std::vector<std::string_view> names;
  names.reserve(named_.size());
  for (const auto& entry : named_) names.push_back(entry.first);
  const std::string_view nearest = nearest_word(value.text(), names);
  value.fail("no shape is named " + in_quotes(value.text()) + "; " +
             (nearest.empty() ? R"(add it to "shapes", or give it in place, as in {"type": "box", "size": [1, 1, 1]})"
                              : "did you mean " + in_quotes(nearest) + "?"));
}

ShapeTable::Entry& ShapeTable::entry_for(const JsonValue& value) {
  if (value.is_text() && by_name_.contains(value.text())) return *by_name_[value.text()];
  const JsonValue definition = definition_of(value);
  Entry& entry = by_fingerprint_[definition.fingerprint()];
  if (entry.shape.parts.empty()) entry.shape = read(definition);
  if (value.is_text()) by_name_[value.text()] = &entry;
  return entry;
}

Shape ShapeTable::read(const JsonValue& value) {
  const Vec3 up = up_vector(context_.scene.up);
  switch (type_of(value).keyword<ShapeType>(kShapeWords)) {
    case ShapeType::kPlane: return read_plane(value, up);
    case ShapeType::kSphere: return read_sphere(value);
    case ShapeType::kBox: return read_box(value);
    case ShapeType::kCapsule: return read_capsule(value, up);
    case ShapeType::kCylinder: return read_cylinder(value, up);
    case ShapeType::kHull: return read_hull(value);
    case ShapeType::kCompound: break;
  }
  return read_compound(value);
}

Shape ShapeTable::read_compound(const JsonValue& value) {
  value.allow_keys({"type", "parts"});
  const JsonValue parts = value.at("parts");
  if (parts.size() == 0) parts.fail_expecting("at least one part");
  if (++depth_ > kDeepestCompound) {
    value.fail("compounds are nested deeper than the limit of " + std::to_string(kDeepestCompound) +
               "; does a named shape contain itself?");
  }
  Shape compound;
  for (const JsonValue& item : parts.items()) {
    item.allow_keys({"shape", "position", "rotation"});
    const Pose pose = read_pose(item);
    const Shape& shape = entry_for(item.at("shape")).shape;
    if (compound.parts.size() + shape.parts.size() > kMostParts) {
      parts.fail("the compound has more parts than the limit of " + std::to_string(kMostParts));
    }
    for (const Part& part : shape.parts) compound.parts.push_back({part.primitive, pose * part.pose});
  }
  --depth_;
  return compound;
}

}  // namespace kiln
