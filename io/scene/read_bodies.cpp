#include "io/scene/read_bodies.h"

#include <unordered_set>

#include "io/base/text.h"
#include "io/scene/keywords.h"
#include "io/scene/limits.h"
#include "io/scene/read_mass.h"
#include "io/scene/read_materials.h"
#include "io/scene/read_motion.h"
#include "io/scene/read_shapes.h"

namespace kiln {
namespace {

constexpr std::string_view kBodyKeys[] = {"name",
                                          "type",
                                          "shape",
                                          "display",
                                          "material",
                                          "mass",
                                          "centre_of_mass",
                                          "center_of_mass",
                                          "inertia",
                                          "position",
                                          "rotation",
                                          "velocity",
                                          "angular_velocity",
                                          "asleep",
                                          "keys",
                                          "interpolation",
                                          "release_time",
                                          "appear_time",
                                          "vanish_time",
                                          "wake_time",
                                          "surface_velocity",
                                          "groups",
                                          "collides_with"};

struct NamedBody {
  std::string name;
  JsonValue value;
};

std::string given_name(const JsonValue& body) {
  const auto name = body.find("name");
  if (!name) return {};
  if (name->text().empty() || name->text().size() > kLongestName) {
    name->fail("a name must have from 1 to " + std::to_string(kLongestName) + " bytes");
  }
  return name->text();
}

// A body without a name is called after its place in the list.
void name_the_unnamed(std::vector<NamedBody>& bodies) {
  if (std::ranges::none_of(bodies, &std::string::empty, &NamedBody::name)) return;
  std::unordered_set<std::string> taken;
  for (const NamedBody& body : bodies) taken.insert(body.name);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    std::string& name = bodies[i].name;
    if (!name.empty()) continue;
    name = "body_" + std::to_string(i);
    while (taken.contains(name)) name += '_';
  }
}

std::vector<NamedBody> sorted_by_name(const JsonValue& list) {
  if (list.size() > kMostBodies) list.fail("there are more bodies than the limit of " + std::to_string(kMostBodies));
  std::vector<NamedBody> bodies;
  for (const JsonValue& value : list.items()) {
    value.allow_keys(kBodyKeys);
    bodies.push_back({given_name(value), value});
  }
  name_the_unnamed(bodies);
  std::ranges::stable_sort(bodies, {}, &NamedBody::name);
  if (const auto twin = std::ranges::adjacent_find(bodies, {}, &NamedBody::name); twin != bodies.end()) {
    twin[1].value.fail("the name " + in_quotes(twin->name) + " is already used at " + twin->value.where() +
                       "; give each body its own");
  }
  return bodies;
}

// Gives each name of a collision group one bit.
class CollisionGroups {
 public:
  // Every `groups` is read before any `collides_with`, so that a misspelt name there can be caught.
  std::uint64_t declare(const JsonValue& names) {
    for (const JsonValue& name : one_or_many(names)) {
      if (std::ranges::find(names_, name.text()) != names_.end()) continue;
      if (names_.size() == kMostGroups) name.fail("there are more groups than the limit of 64, default included");
      names_.emplace_back(name.text());
    }
    return bits_of(names);
  }

  std::uint64_t bits_of(const JsonValue& names) const {
    std::uint64_t bits = 0;
    for (const JsonValue& name : one_or_many(names)) {
      const auto found = std::ranges::find(names_, name.text());
      if (found == names_.end()) {
        name.fail("no body is in a group named " + in_quotes(name.text()) + "; " + suggestion(name.text(), names_));
      }
      bits |= std::uint64_t{1} << (found - names_.begin());
    }
    return bits;
  }

 private:
  static constexpr std::size_t kMostGroups = 64;

  static std::vector<JsonValue> one_or_many(const JsonValue& value) {
    return value.is_list() ? value.items() : std::vector{value};
  }

  std::vector<std::string_view> names_{"default"};
};

void read_groups(const std::vector<NamedBody>& sources, std::vector<BodyDescription>& bodies) {
  CollisionGroups groups;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (const auto names = sources[i].value.find("groups")) bodies[i].groups = groups.declare(*names);
  }
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (const auto names = sources[i].value.find("collides_with")) bodies[i].collides_with = groups.bits_of(*names);
  }
}

BodyDescription read_body(const NamedBody& source, ShapeTable& shapes, MaterialTable& materials,
                          SceneContext& context) {
  const JsonValue& value = source.value;
  BodyDescription body{.name = source.name};
  if (const auto type = value.find("type")) body.type = type->keyword<BodyType>(kBodyTypeWords);
  body.shape = shapes.find(value.at("shape"));
  if (const auto display = value.find("display")) body.display = shapes.find(*display);
  const auto material = value.find("material");
  body.material = material ? materials.find(*material) : materials.default_material();
  read_motion(value, body, context);
  read_mass(value, body, context);
  return body;
}

}  // namespace

void read_bodies(const JsonValue& root, SceneContext& context) {
  MaterialTable materials(root, context);
  ShapeTable shapes(root, context);
  const std::vector<NamedBody> sources = sorted_by_name(root.at("bodies"));
  context.scene.bodies.reserve(sources.size());
  for (const NamedBody& source : sources) context.scene.bodies.push_back(read_body(source, shapes, materials, context));
  read_groups(sources, context.scene.bodies);
  shapes.check_named();
}

}  // namespace kiln
