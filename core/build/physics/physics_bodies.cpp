#include "core/build/physics/physics_bodies.h"

#include "core/build/bodies/motion.h"
#include "core/build/physics/physics_prefabs.h"

namespace kiln {
namespace {

constexpr double kTriggerShare = 1e-3;  // of the mass of a portion that collides; it bears no load

bool deforms(const Shape& shape) {
  const auto* mesh = shape.parts.size() == 1 ? std::get_if<Mesh>(&shape.parts[0].primitive) : nullptr;
  return mesh != nullptr && mesh->animation;
}

void share_mass(BodyPortions& made) {
  const auto weight = [](const PhysicsImport::Body& body) { return body.traits.is_trigger ? kTriggerShare : 1; };
  double total = 0;
  for (const PhysicsImport::Body& body : made.bodies) total += weight(body);
  for (PhysicsImport::Body& body : made.bodies) {
    const double share = weight(body) / total;
    body.description.mass = made.mass.mass * share;
    if (is_precut(body.node->settings->body)) continue;
    body.description.centre_of_mass = made.mass.centre;
    body.description.inertia = made.mass.inertia * share;
  }
}

}  // namespace

PortionMaker::PortionMaker(Import& import, const spec::Import& entry, SceneTables& tables, BuildContext& context)
    : import_(import),
      file_(import.file()),
      physics_(*file_.physics),
      tables_(tables),
      context_(context),
      size_(import.conversion().scale * scale_of(entry.conventions.scale).x),
      shows_colliders_(mesh_nodes(file_).empty()),
      shapes_(import, tables.meshes, context.metres()),
      filters_(physics_, tables.groups, entry.origin),
      materials_(add_materials(physics_, tables.materials, context.scene)),
      carriers_(carriers_in(file_)),
      stand_in_(std::make_shared<ShapeWithDisplay>(ShapeWithDisplay{{{{Sphere{kStandInRadius / context.metres()}}}}})) {
  for (const PhysicsFile::Body& body : physics_.bodies) bodies_[body.node] = &body;
  for (const PhysicsFile::Collider& collider : physics_.colliders)
    colliders_[root_of(collider, carriers_)].push_back(&collider);
  for (const auto& [a, b] : physics_.passing_nodes) ends_.insert({a, b});
}

// What the scene says overrules the file.
BodyDescription PortionMaker::moving_body(const ImportedNode& node, const PhysicsFile::Body* given) const {
  const spec::BodySettings& settings = node.settings->body;
  forbid("with physics, the file gives this; change it there", node.settings->shape, node.settings->join,
         node.settings->colliders, settings.display, settings.centre_of_mass, settings.inertia);
  const bool follows_keys = import_.is_animated(node) || (given == nullptr && import_.changes_shape(node));
  BodyType usual_type = follows_keys ? BodyType::kKinematic : BodyType::kStatic;
  if (given != nullptr) usual_type = given->is_kinematic ? BodyType::kKinematic : BodyType::kDynamic;
  BodyDescription body{.name = node.names.own, .type = settings.type.value_or(usual_type)};
  set_motion(settings, context_.scene.timing, body);
  if (given == nullptr || body.type == BodyType::kStatic || body.asleep) return body;

  const bool is_keyed = body.type == BodyType::kKinematic && follows_keys;
  const Mat3& axes = import_.conversion().axes;
  if (!is_keyed && !settings.velocity.given()) body.velocity = axes * given->velocity * size_;
  if (!is_keyed && !settings.angular_velocity.given()) body.angular_velocity = axes * given->angular_velocity;
  body.asleep = given->asleep && !settings.asleep.given() && body.type == BodyType::kDynamic &&
                body.velocity == Vec3{} && body.angular_velocity == Vec3{};
  return body;
}

// A body does not stand for the other bodies that are below it.
std::vector<std::uint32_t> PortionMaker::ends_above(std::uint32_t node) const {
  std::vector<std::uint32_t> ends;
  for (std::uint32_t above = node; above != kNone && !ends_.empty(); above = file_.nodes[above].parent) {
    if (ends_.contains(above) && (!bodies_.contains(above) || above == carriers_[node])) ends.push_back(above);
  }
  return ends;
}

// There is at least one, and those that collide come first.
std::vector<PortionMaker::Portion> PortionMaker::portions_of(std::span<const PlacedCollider> colliders,
                                                             const ImportedNode& node) const {
  const spec::BodySettings& settings = node.settings->body;
  std::vector<Portion> portions;
  for (const PlacedCollider& collider : colliders) {
    const PhysicsFile::Collider& given = *collider.given;
    const bool has_material = given.material != kNone && !settings.material.given();
    const Portion own{given.trigger, has_material ? materials_[given.material] : kNone, filters_.kind_of(given.filter),
                      ends_above(given.node)};
    auto same = std::ranges::find_if(portions, [&](const Portion& other) {
      return std::tie(own.trigger, own.material, own.filter, own.ends) ==
             std::tie(other.trigger, other.material, other.filter, other.ends);
    });
    if (same == portions.end()) same = portions.insert(same, own);
    same->colliders.push_back(&collider);
  }
  std::stable_partition(portions.begin(), portions.end(),
                        [](const Portion& portion) { return portion.trigger == kNone; });
  if (portions.empty()) portions.push_back({kNone, kNone, kNone, {}, {}});
  if (portions.size() > 1) {
    forbid(in_quotes(node.names.own) + " has colliders that differ in their materials or filters, so it cannot be cut",
           settings.fracture);
  }
  return portions;
}

void PortionMaker::set_substance(const Portion& portion, const PlacedNode& placed, PhysicsImport::Body& made) {
  BodyDescription& body = made.description;
  body.material =
      portion.material != kNone ? portion.material : tables_.materials.find(made.node->settings->body.material);
  made.traits.is_trigger = made.node->settings->body.trigger.value_or(portion.trigger != kNone);
  const bool is_shown = !placed.shape->shape.parts.empty();
  if (portion.colliders.empty()) {
    body.shape = tables_.shapes.indices_of(is_shown && !is_ever_dynamic(body) ? placed.shape : stand_in_).shape;
    body.groups = body.collides_with = 0;
    return;
  }
  // A mesh that is its own collider goes on colliding as it deforms.
  const PhysicsFile::Collider& first = *portion.colliders[0]->given;
  const bool is_own_mesh = portion.colliders.size() == 1 && first.geometry.form == PhysicsFile::Form::kMesh &&
                           file_.nodes[made.node->root].surfaces == std::vector{first.geometry.surface};
  const SharedShape shape =
      is_own_mesh && deforms(placed.shape->shape) ? placed.shape : shapes_.compound_of(portion.colliders);
  if (is_ever_dynamic(body) && has_plane(shape->shape))
    made.node->origin.fail(import_.label_of(made.node->root) + " is dynamic, but has an endless plane; use a box");
  body.shape = tables_.shapes.indices_of(shape).shape;
  filters_.apply(portion.filter, body);
}

std::string PortionMaker::name_of(const Portion& portion, const ImportedNode& node, const BodyPortions& others) const {
  const std::uint32_t own = portion.trigger != kNone ? portion.trigger : portion.colliders[0]->given->node;
  const std::string stem = node.names.own + "/" + file_.nodes[own].name;
  std::string name = stem;
  const auto is_taken = [&](const PhysicsImport::Body& other) { return other.description.name == name; };
  for (int number = 2; std::ranges::any_of(others.bodies, is_taken); ++number)
    name = stem + "_" + std::to_string(number);
  return name;
}

BodyPortions PortionMaker::make(const ImportedNode& node) {
  const spec::BodySettings& settings = node.settings->body;
  const PhysicsFile::Body* given = bodies_.contains(node.root) ? bodies_.at(node.root) : nullptr;
  BodyDescription whole = moving_body(node, given);
  const PlacedNode placed = import_.place(node, whole, {ShapeUse::kDisplay, whole.name});

  std::vector<PlacedCollider> colliders;
  for (const PhysicsFile::Collider* collider : colliders_[node.root])
    colliders.push_back(shapes_.place(*collider, node, placed.body.stretch, request_for(whole, settings)));
  std::erase_if(colliders, [](const PlacedCollider& collider) { return !collider.shape; });

  BodyPortions made;
  const double gravity_factor = settings.gravity_factor.value_or(given != nullptr ? given->gravity_factor : 1);
  for (const Portion& portion : portions_of(colliders, node)) {
    PhysicsImport::Body body{whole, {gravity_factor}, &node};
    set_substance(portion, placed, body);
    if (!shows_colliders_ || portion.colliders.empty() || body.traits.is_trigger)
      body.description.display = tables_.shapes.nothing();
    if (made.bodies.empty()) {
      body.placed = placed;
      if (!placed.shape->shape.parts.empty()) body.description.display = tables_.shapes.indices_of(placed.shape).shape;
    } else {
      body.description.name = name_of(portion, node, made);
    }
    made.bodies.push_back(std::move(body));
    made.ends.push_back(portion.ends);
  }

  PhysicsFile::Mass stated = given != nullptr ? given->mass : PhysicsFile::Mass{};
  const Affine placement{placed.body.stretch * import_.conversion().axes * import_.conversion().scale};
  if (!is_ever_dynamic(whole)) {
    // A kinematic body spins about its centre of mass.
    for (PhysicsImport::Body& body : made.bodies) {
      if (stated.centre && whole.angular_velocity != Vec3{})
        body.description.centre_of_mass = placement * *stated.centre;
    }
    return made;
  }
  const double density = context_.scene.materials[made.bodies[0].description.material].density;
  made.mass = mass_of(stated, placement, colliders,
                      {physics_, shapes_, import_.conversion().scale, size_, context_.metres(), density});
  if (settings.mass.given()) {
    made.mass.inertia = made.mass.inertia * (*settings.mass / made.mass.mass);
    made.mass.mass = *settings.mass;
    made.mass.cannot_slide = false;
  }
  if (!kMassRange.holds(made.mass.mass) || !(min_component(principal_axes(made.mass.inertia).moments) >= 1e-48)) {
    node.origin.fail(import_.label_of(node.root) + " has a mass of " + rounded_text(made.mass.mass) +
                     " kg, or an inertia, beyond kiln's limits; check its size and density");
  }
  share_mass(made);
  return made;
}

}  // namespace kiln
