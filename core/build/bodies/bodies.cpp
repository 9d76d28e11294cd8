#include <algorithm>
#include <deque>
#include <numeric>
#include <unordered_set>

#include "core/build/bodies/body_traits.h"
#include "core/build/bodies/generators.h"
#include "core/build/bodies/import.h"
#include "core/build/bodies/motion.h"
#include "core/build/bodies/provenance_log.h"
#include "core/build/bodies/released_skin.h"
#include "core/build/bodies/scatters.h"
#include "core/build/characters/ragdoll.h"
#include "core/build/counts.h"
#include "core/build/fracture/brittle.h"
#include "core/build/fracture/pieces.h"
#include "core/build/physics/physics_import.h"
#include "core/build/stages.h"
#include "core/geometry/mass_properties.h"

namespace kiln {
namespace {

struct NamedEntry {
  std::string name;
  const spec::BodyEntry* given;
  const SceneFiles::File* file;
};

// The entries of all the files' "bodies", by name. One without a name is called after its place in the list.
std::vector<NamedEntry> sorted_entries(const SceneFiles& files) {
  std::vector<NamedEntry> entries;
  std::unordered_set<std::string> taken;
  for (const SceneFiles::File& file : files.all()) {
    for (const spec::BodyEntry& given : *file.scene->bodies) {
      entries.push_back({std::visit([](const auto& entry) { return name_of(entry.name); }, given), &given, &file});
      taken.insert(entries.back().name);
    }
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    std::string& name = entries[i].name;
    if (name.empty()) {
      name = "body_" + std::to_string(i);
      while (taken.contains(name)) name += '_';
    }
    name.insert(0, entries[i].file->prefix);
  }
  std::ranges::stable_sort(entries, {}, &NamedEntry::name);
  return entries;
}

Mat3 inertia_of(const spec::Field<spec::Inertia>& given) {
  constexpr double kRounding = 1e-3;  // of the trace, for values that were rounded when they were typed
  const auto* rows = given.as<std::array<Vec3, 3>>();
  Mat3 inertia = rows != nullptr ? Mat3{(*rows)[0], (*rows)[1], (*rows)[2]} : diagonal(*given.as<Vec3>());
  const double trace = inertia.x.x + inertia.y.y + inertia.z.z;
  const Mat3 skew = inertia - transposed(inertia);
  if (length(Vec3{skew.x.y, skew.y.z, skew.z.x}) > kRounding * std::abs(trace))
    given.fail("the matrix must be symmetric");
  inertia = (inertia + transposed(inertia)) * 0.5;
  const Vec3 moments = principal_axes(inertia).moments;
  if (min_component(moments) < 1e-48) given.fail("every principal moment must be positive");
  if (2 * max_component(moments) > trace * (1 + kRounding))
    given.fail("no real body has this inertia: no principal moment can be above the sum of the other two");
  return inertia;
}

class BodyBuilder {
 public:
  BodyBuilder(SceneTables& tables, BuildContext& context) : tables_(tables), context_(context) {}

  // A scatter keeps clear of the others of its file, so they are laid out together, before any body is made.
  void lay_out_scatters(std::span<const NamedEntry> entries) {
    std::map<const SceneFiles::File*, std::vector<Scattering>> by_file;
    for (const NamedEntry& entry : entries) {
      const auto* given = std::get_if<spec::Body>(entry.given);
      if (given == nullptr || !given->scatter.given()) continue;
      const BodyDescription body = moving_body(*given, entry);
      const std::uint32_t shape = tables_.shapes.find(*given->shape, request_for(body, given->settings)).shape;
      by_file[entry.file].push_back({given, body.pose, shape, &scattered_[&entry]});
    }
    for (const auto& [file, scatterings] : by_file) scatter_together(scatterings, context_.scene, context_.seed);
  }

  void add_entry(const spec::Body& given, const NamedEntry& entry) {
    BodyDescription body = moving_body(given, entry);
    set_substance(given.settings, given.shape, tables_.shapes.find(*given.shape, request_for(body, given.settings)),
                  body);
    const auto* mesh = std::get_if<spec::Mesh>(&tables_.shapes.definition_of(*given.shape));
    const std::optional<Figure> figure =
        mesh != nullptr ? figure_of(*mesh, tables_.meshes, context_.scene) : std::nullopt;
    if (figure && body.release_time < kInfinity && !has_animation(context_.scene.shapes[body.shape]) &&
        !mesh->deform.given() && figure->times().size() > 1) {
      context_.warn(given.origin, mesh->file->text + R"( deforms in the file, but a body with "as" or a fracture is )" +
                                      R"(rigid before its release too; say "deform": false to accept that)");
    }

    const Source source{given.settings, given.origin};
    const auto poses = given.scatter.given() ? std::move(scattered_.at(&entry))
                                             : Generators(context_.scene.up, context_.seed)
                                                   .poses_of(given, context_.scene.shapes[body.shape], body.pose);
    if (!poses) return add(std::move(body), source, *entry.file, figure);
    for (std::size_t i = 0; i < poses->size(); ++i) {
      BodyDescription copy = body;
      copy.name += "_" + padded_index(i, poses->size());
      move_by((*poses)[i] * inverse(body.pose), copy);
      copy.pose = (*poses)[i];
      add(std::move(copy), source, *entry.file, figure);
    }
  }

  void add_entry(const spec::Import& given, const NamedEntry& entry) {
    const std::string prefix = given.name.given() ? entry.name + "/" : entry.file->prefix;
    Import& import = imports_.emplace_back(given, prefix, tables_.meshes, context_);
    double count = sources_.size();
    for (const ImportedNode& node : import.nodes())
      check_body_count(count += pieces_asked_by(node.settings->body), given.origin);

    const Pose frame = entry.file->pose * pose_of(given.placement);
    provenance_.begin_import(import, given, frame);
    if (*given.physics) return add_physics(import_physics(import, given, prefix, frame, tables_, context_), entry);
    const std::vector<const ImportedNode*> in_ragdoll = import.ragdoll_nodes();
    if (!in_ragdoll.empty()) add_ragdoll(given, import, in_ragdoll, prefix, entry);
    for (const ImportedNode& node : import.nodes()) {
      if (std::ranges::count(in_ragdoll, &node) > 0) continue;
      const spec::BodySettings& settings = node.settings->body;
      const spec::Field<spec::ShapeRef>& collider = node.settings->shape;
      const BodyType usual_type = import.is_animated(node) ? BodyType::kKinematic : usual_type_of(settings);
      BodyDescription body{.name = node.names.own, .type = settings.type.value_or(usual_type)};
      set_motion(settings, context_.scene.timing, body);
      const ShapeRequest mesh_request =
          collider.given() ? ShapeRequest{ShapeUse::kDisplay, body.name} : request_for(body, settings);
      const PlacedNode placed = import.place(node, body, mesh_request);
      ShapeIndices shapes = tables_.shapes.indices_of(placed.shape);
      if (collider.given()) shapes = {tables_.shapes.find(*collider, request_for(body, settings)).shape, shapes.shape};
      set_substance(settings, collider, shapes, body);
      std::optional<Figure> figure;
      if (!bones_of(import.file(), node.parts).empty()) {
        figure.emplace(import.figure_of(std::array{&node}, {}));
        figure->move_by(inverse(body.pose));
      }
      move_by(pose_of(given.placement), body);
      const std::size_t first = sources_.size();
      add(std::move(body), {settings, node.origin}, *entry.file, figure);
      provenance_.add(placed, node.names.own, std::span(context_.scene.bodies).subspan(first));
    }
  }

  std::vector<PendingGlue> finish(const SceneFiles& files) {
    sort_by_name();
    context_.scene.provenance = provenance_.finish(context_.scene);
    set_collision_groups(files);
    apply_traits(traits(), context_.scene);
    tables_.shapes.check_named();
    return std::move(glue_);
  }

 private:
  struct Source {
    Source(const spec::BodySettings& given, const spec::Origin& place)
        : settings(&given), origin(place), traits{*given.gravity_factor, *given.trigger} {}

    const spec::BodySettings* settings;
    spec::Origin origin;
    BodyTraits traits;
  };

  static BodyType usual_type_of(const spec::BodySettings& given) {
    return *given.trigger ? BodyType::kStatic : BodyType::kDynamic;
  }

  std::vector<BodyTraits> traits() const {
    std::vector<BodyTraits> all(sources_.size());
    std::ranges::transform(sources_, all.begin(), &Source::traits);
    return all;
  }

  // It has no shape or material yet.
  BodyDescription moving_body(const spec::Body& given, const NamedEntry& entry) {
    BodyDescription body{.name = entry.name,
                         .type = given.settings.type.value_or(usual_type_of(given.settings)),
                         .pose = pose_of(given.placement)};
    set_motion(given.settings, context_.scene.timing, body);
    set_keys(given.keys, body, context_);
    return body;
  }

  void set_substance(const spec::BodySettings& given, const spec::AnyField& shape, const ShapeIndices& indices,
                     BodyDescription& body) {
    body.shape = indices.shape;
    body.display = given.display.given() ? tables_.shapes.find(*given.display, {ShapeUse::kDisplay, body.name}).shape
                   : *given.trigger      ? tables_.shapes.nothing()
                                         : indices.display;
    body.material = tables_.materials.find(given.material);
    body.mass = given.mass.if_given();
    body.centre_of_mass = given.centre_of_mass.if_given();
    if (given.inertia.given()) body.inertia = inertia_of(given.inertia) * context_.from_si(2);
    if (is_ever_dynamic(body) && has_plane(context_.scene.shapes[body.shape]))
      shape.fail(R"(a plane is endless and cannot be dynamic; give the body "type": "static")");
  }

  void add_ragdoll(const spec::Import& given, const Import& import, std::span<const ImportedNode* const> nodes,
                   const std::string& prefix, const NamedEntry& entry) {
    const Pose& file_pose = entry.file->pose;
    Figure& figure = tables_.figures.emplace_back(import.figure_of(nodes, file_pose * pose_of(given.placement)));
    std::vector<std::uint32_t> materials;
    for (const ImportedNode* node : nodes)
      materials.insert(materials.end(), node->parts.size(), tables_.materials.find(node->settings->body.material));
    BodyDescription model = import.ragdoll_model(*nodes[0], figure);
    model.name = prefix;
    model.material = materials[0];
    model.velocity = rotate(file_pose.rotation, model.velocity);
    model.angular_velocity = rotate(file_pose.rotation, model.angular_velocity);
    Ragdoll ragdoll = make_ragdoll(*given.ragdoll, model, materials, given.file->text, figure, context_);
    if (given.name.given()) {
      figure.names.push_back(entry.name);
      ragdoll.ties.characters[0].name = entry.name;
    }
    for (std::size_t i = 0; i < ragdoll.bodies.size(); ++i) {
      const BodyDescription& body = ragdoll.bodies[i];
      keep(body, {nodes[0]->settings->body, nodes[0]->origin});
      provenance_.add(import.placed_bone(figure, ragdoll.nodes[i], body.name), body.name, {&body, 1});
    }
    tables_.ties.push_back(std::move(ragdoll.ties));
  }

  void add_physics(PhysicsImport import, const NamedEntry& entry) {
    for (PhysicsImport::Body& made : import.bodies) {
      Source source{made.node->settings->body, made.node->origin};
      source.traits = made.traits;
      const std::size_t first = sources_.size();
      add(made.description, source, *entry.file, std::nullopt);
      if (made.placed)
        provenance_.add(*made.placed, made.description.name, std::span(context_.scene.bodies).subspan(first));
    }
    tables_.ties.push_back(std::move(import.ties));
  }

  // The figure is its skin, in the frame of its pivot.
  void add(BodyDescription body, const Source& source, const SceneFiles::File& file,
           const std::optional<Figure>& figure) {
    if (file.pose != Pose{}) {
      move_by(file.pose, body);
      body.velocity = rotate(file.pose.rotation, body.velocity);
      body.angular_velocity = rotate(file.pose.rotation, body.angular_velocity);
    }
    key_steady_motion(body, context_.scene.timing, source.origin);
    const spec::Field<spec::Fracture>& fracture = source.settings->fracture;
    if (is_brittle(*source.settings))
      context_.brittle.push_back(make_brittle(*source.settings, body, tables_.materials, context_));
    if (!is_precut(*source.settings)) {
      if (figure) give_to_body(tables_.figures.emplace_back(*figure), body, context_.scene);
      stiffen_at_release(body, context_.scene);
      return keep(std::move(body), source);
    }
    std::vector<std::string> names;
    for (BodyDescription& piece : pieces_of(*source.settings, body, file.pose, tables_.materials, context_)) {
      names.push_back(piece.name);
      keep(std::move(piece), source);
    }
    if (fracture->glue.given()) glue_.push_back({fracture->glue, file.prefix, file.pose, std::move(names)});
  }

  void keep(BodyDescription body, const Source& source) {
    check_body_count(sources_.size() + 1, source.origin);
    context_.scene.bodies.push_back(std::move(body));
    sources_.push_back(source);
  }

  // The entries were in order, but the many bodies that one of them makes may belong among others.
  void sort_by_name() {
    std::vector<BodyDescription>& bodies = context_.scene.bodies;
    std::vector<std::size_t> order(bodies.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) -> const std::string& { return bodies[i].name; });
    std::vector<BodyDescription> sorted;
    std::vector<Source> sources;
    sorted.reserve(bodies.size());
    for (const std::size_t i : order) {
      if (!sorted.empty() && sorted.back().name == bodies[i].name) {
        sources_[i].origin.fail("the name " + in_quotes(bodies[i].name) + " is already used at " +
                                sources.back().origin.where() + "; give each body, import and include its own");
      }
      sorted.push_back(std::move(bodies[i]));
      sources.push_back(sources_[i]);
    }
    bodies = std::move(sorted);
    sources_ = std::move(sources);
  }

  // The groups of other objects are declared here too, since a body may name them.
  void set_collision_groups(const SceneFiles& files) {
    CollisionGroups& groups = tables_.groups;
    for (const Source& source : sources_) groups.declare(source.settings->filter);
    for (const spec::Scene* scene : files.distinct()) {
      for (const spec::Deformable& deformable : *scene->deformables) groups.declare(common_keys(deformable).filter);
    }
    for (const spec::Scene* scene : files.distinct()) {
      for (const spec::Particles& system : *scene->particles) groups.declare(system.filter);
    }
    for (const spec::Scene* scene : files.distinct()) {
      for (const spec::Liquid& liquid : *scene->liquids) groups.declare(liquid.filter);
    }
    for (std::size_t i = 0; i < sources_.size(); ++i)
      groups.apply(sources_[i].settings->filter, context_.scene.bodies[i]);
  }

  SceneTables& tables_;
  BuildContext& context_;
  std::map<const NamedEntry*, std::optional<std::vector<Pose>>> scattered_;
  std::deque<Import> imports_;   // they own the settings of their nodes
  std::vector<Source> sources_;  // by body
  std::vector<PendingGlue> glue_;
  ProvenanceLog provenance_;
};

}  // namespace

std::vector<PendingGlue> build_bodies(const SceneFiles& files, SceneTables& tables, BuildContext& context) {
  BodyBuilder builder(tables, context);
  const std::vector<NamedEntry> entries = sorted_entries(files);
  builder.lay_out_scatters(entries);
  for (const NamedEntry& entry : entries)
    std::visit([&](const auto& given) { builder.add_entry(given, entry); }, *entry.given);
  return builder.finish(files);
}

}  // namespace kiln
