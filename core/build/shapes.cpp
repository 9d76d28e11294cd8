#include "core/build/shapes.h"

#include <algorithm>

#include "core/base/overloaded.h"
#include "core/geometry/tapered_shapes.h"
#include "core/scene/spec/identity.h"

namespace kiln {
namespace {

// A shape whose own axis, y, is turned to `axis`.
Shape along(const Vec3& axis, Shape shape) {
  return posed(std::move(shape), {.rotation = rotation_between(kUnitY, axis)});
}

Shape primitive_of(const spec::Plane& given, const Vec3& up) {
  return along(direction_of(given.normal, up), {{{Plane{}}}});
}
Shape primitive_of(const spec::Sphere& given, const Vec3& /*up*/) { return {{{Sphere{*given.radius}}}}; }
Shape primitive_of(const spec::Box& given, const Vec3& /*up*/) { return {{{Box{*given.size / 2}}}}; }

Shape primitive_of(const spec::Capsule& given, const Vec3& up) {
  const Shape capsule = capsule_shape(*given.radius, given.top_radius.value_or(*given.radius), *given.length / 2);
  return *given.length > 0 ? along(up, capsule) : capsule;
}

Shape primitive_of(const spec::Cylinder& given, const Vec3& up) {
  return along(up, {{{Cylinder{*given.radius, *given.height / 2}}}});
}

Shape primitive_of(const spec::Cone& given, const Vec3& up) {
  if (!kSizeRange.holds(std::max(*given.radius, *given.top_radius)))
    given.radius.fail("one of its ends needs a radius");
  return along(up, cone_shape(*given.radius, *given.top_radius, *given.height / 2));
}

Shape primitive_of(const spec::Hull& given, const Vec3& /*up*/) {
  const auto make = [&] { return std::make_shared<ConvexHull>(build_convex_hull(*given.points)); };
  return {{{Hull{given.points.origin().blame(make)}}}};
}

}  // namespace

ShapeTable::ShapeTable(const SceneFiles& files, MeshTable& meshes, BuildContext& context)
    : meshes_(meshes), context_(context), named_(files.shapes()) {}

ShapeIndices ShapeTable::find(const spec::ShapeRef& given, const ShapeRequest& request) {
  return indices_of(made_for(given, request));
}

ShapeIndices ShapeTable::indices_of(const SharedShape& made) {
  ShapeIndices& indices = indices_[made];
  if (indices.shape == kNone)
    indices = {add_shape(made->shape, context_.scene), add_shape(made->display, context_.scene)};
  return indices;
}

std::uint32_t ShapeTable::nothing() {
  if (nothing_ == kNone) {
    nothing_ = static_cast<std::uint32_t>(context_.scene.shapes.size());
    context_.scene.shapes.emplace_back();
  }
  return nothing_;
}

void ShapeTable::check_named() {
  for (const auto& [name, definition] : named_) {
    if (!by_name_.contains(name)) make(*definition, {});
  }
}

const spec::Shape& ShapeTable::definition_of(const spec::ShapeRef& given) const {
  const auto* name = std::get_if<spec::Name>(&given);
  if (name == nullptr) return std::get<spec::Shape>(given);
  if (const auto found = named_.find(name->text); found != named_.end()) return *found->second;
  std::vector<std::string_view> names;
  names.reserve(named_.size());
  for (const auto& entry : named_) names.push_back(entry.first);
  const std::string_view nearest = nearest_word(name->text, names);
  name->origin.fail("no shape is named " + in_quotes(name->text) + "; " +
                    (nearest.empty()
                         ? R"(add it to "shapes", or give it in place, as in {"type": "box", "size": [1, 1, 1]})"
                         : "did you mean " + in_quotes(nearest) + "?"));
}

SharedShape ShapeTable::made_for(const spec::ShapeRef& given, const ShapeRequest& request) {
  const spec::Shape& definition = definition_of(given);
  const auto* name = std::get_if<spec::Name>(&given);
  ByUse* known = name != nullptr ? by_name_[name->text] : nullptr;
  ByUse& uses = known != nullptr ? *known : by_identity_[spec::identity_of(definition)];
  if (name != nullptr) by_name_[name->text] = &uses;

  SharedShape& made = uses[static_cast<std::size_t>(request.use)];
  const std::size_t meshes_before = meshes_met_;
  if (!made) {
    made = make(definition, request);
    if (meshes_met_ == meshes_before) uses.fill(SharedShape(made));
  } else if (std::ranges::count(uses, made) < std::ssize(uses)) {
    ++meshes_met_;
  }
  return made;
}

SharedShape ShapeTable::make(const spec::Shape& given, const ShapeRequest& request) {
  const auto shared = [](ShapeWithDisplay made) -> SharedShape {
    return std::make_shared<ShapeWithDisplay>(std::move(made));
  };
  if (std::holds_alternative<spec::Mesh>(given)) ++meshes_met_;
  return std::visit(
      Overloaded{[&](const spec::Mesh& mesh) { return meshes_.find(mesh, request); },
                 [&](const spec::HeightField& field) { return shared({meshes_.height_field(field, request)}); },
                 [&](const spec::Compound& compound) { return shared(make_compound(compound, request)); },
                 [&](const auto& other) { return shared({primitive_of(other, up_vector(context_.scene.up))}); }},
      given);
}

ShapeWithDisplay ShapeTable::make_compound(const spec::Compound& given, const ShapeRequest& request) {
  if (++depth_ > kDeepestCompound) {
    given.origin.fail("compounds are nested deeper than the limit of " + std::to_string(kDeepestCompound) +
                      "; does a named shape contain itself?");
  }
  Shape compound, display;
  bool has_display = false;
  for (const spec::CompoundPart& item : *given.parts) {
    const Pose pose = pose_of(item.placement);
    const SharedShape made = made_for(*item.shape, request);
    const Shape &shape = made->shape, &shown = made->display.parts.empty() ? shape : made->display;
    if (compound.parts.size() + shape.parts.size() > kMostParts)
      given.parts.fail("the compound has more parts than the limit of " + std::to_string(kMostParts));
    for (const Part& part : shape.parts) compound.parts.push_back({part.primitive, pose * part.pose});
    for (const Part& part : shown.parts) display.parts.push_back({part.primitive, pose * part.pose});
    has_display |= &shown != &shape;
  }
  --depth_;
  return {compound, has_display ? display : Shape{}};
}

bool has_plane(const Shape& shape) {
  return std::ranges::any_of(shape.parts,
                             [](const Part& part) { return std::holds_alternative<Plane>(part.primitive); });
}

std::uint32_t add_shape(Shape shape, SceneDescription& scene) {
  if (shape.parts.empty()) return kNone;
  scene.shapes.push_back(std::move(shape));
  return static_cast<std::uint32_t>(scene.shapes.size() - 1);
}

}  // namespace kiln
