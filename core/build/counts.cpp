#include "core/build/counts.h"

#include <set>

#include "core/build/bodies/generators.h"
#include "core/scene/spec/identity.h"

namespace kiln {
namespace {

void check_count(double count, const std::string& things, std::size_t most, const spec::Origin& place) {
  if (count <= static_cast<double>(most)) return;
  place.fail("this brings the scene's " + things + " to " + number_text(count) + ", over the limit of " +
             std::to_string(most) + "; lower the counts");
}

struct BodyCounts {
  double bodies = 0, keys = 0;
};

BodyCounts with_bodies_of(const spec::Scene& scene, BodyCounts counts) {
  for (const spec::BodyEntry& entry : *scene.bodies) {
    const double bodies = bodies_asked_by(entry);
    check_body_count(counts.bodies += bodies, origin_of(entry));
    if (const auto* body = std::get_if<spec::Body>(&entry))
      check_count(counts.keys += bodies * std::ssize(*body->keys), "keys", kMostKeys, body->keys.origin());
  }
  return counts;
}

void check_body_counts(const SceneFiles& files) {
  std::map<const spec::Scene*, BodyCounts> of_file;
  for (const spec::Scene* scene : files.distinct()) of_file[scene] = with_bodies_of(*scene, {});
  BodyCounts total;
  for (const SceneFiles::File& file : files.all()) {
    const BodyCounts sum{total.bodies + of_file[file.scene].bodies, total.keys + of_file[file.scene].keys};
    // Counted again from the total, it fails at the right entry.
    if (sum.bodies > kMostBodies || sum.keys > kMostKeys) with_bodies_of(*file.scene, total);
    total = sum;
  }
}

template <class List>
void check_length(const SceneFiles& files, spec::Field<List> spec::Scene::*section, std::size_t most) {
  double total = 0;
  for (const SceneFiles::File& file : files.all()) {
    const spec::Field<List>& list = file.scene->*section;
    check_count(total += std::ssize(*list), list.name(), most, list.origin());
  }
}

// Counts the parts of compounds, with their nesting flattened. Each different shape counts once.
class PartCounter {
 public:
  explicit PartCounter(const SceneFiles& files) : named_(files.shapes()) {
    for (const auto& [name, definition] : named_) parts_of(*definition, 0);
    const auto count = [&](const spec::Field<spec::ShapeRef>& shape) {
      if (shape.given()) parts_of(*shape, 0);
    };
    for (const spec::Scene* scene : files.distinct()) {
      for (const spec::BodyEntry& entry : *scene->bodies) {
        const auto* body = std::get_if<spec::Body>(&entry);
        const auto* import = std::get_if<spec::Import>(&entry);
        count(body != nullptr ? body->shape : import->node.shape);
        count(body != nullptr ? body->settings.display : import->node.body.display);
      }
    }
  }

 private:
  double parts_of(const spec::ShapeRef& shape, int depth) {
    const auto* name = std::get_if<spec::Name>(&shape);
    if (name == nullptr) return parts_of(std::get<spec::Shape>(shape), depth);
    const auto [known, is_new] = by_name_.try_emplace(name->text, 1);  // 1 stands while it is being counted
    const auto definition = named_.find(name->text);
    if (is_new && definition != named_.end()) known->second = parts_of(*definition->second, depth + 1);
    return known->second;
  }

  double parts_of(const spec::Shape& shape, int depth) {
    const auto* compound = std::get_if<spec::Compound>(&shape);
    if (compound == nullptr || depth > 2 * kDeepestCompound) return 1;
    double count = 0;
    for (const spec::CompoundPart& part : *compound->parts) count += parts_of(*part.shape, depth + 1);
    if (count > kMostParts)
      compound->parts.fail("the compound has more parts than the limit of " + std::to_string(kMostParts));
    if (seen_.insert(spec::identity_of(shape)).second)
      check_count(total_ += count, "parts", kMostPartsInAll, compound->parts.origin());
    return count;
  }

  const std::map<std::string_view, const spec::Shape*>& named_;
  std::map<std::string_view, double> by_name_;
  std::set<std::string> seen_;
  double total_ = 0;
};

}  // namespace

void check_counts(const SceneFiles& files) {
  check_body_counts(files);
  check_length(files, &spec::Scene::joints, kMostJoints);
  check_length(files, &spec::Scene::springs, kMostJoints);
  check_length(files, &spec::Scene::forces, kMostForces);
  check_length(files, &spec::Scene::glue, kMostForces);
  check_length(files, &spec::Scene::deformables, kMostDeformables);
  check_length(files, &spec::Scene::particles, kMostParticleSystems);
  check_length(files, &spec::Scene::liquids, kMostLiquids);
  const PartCounter counter(files);
}

double bodies_asked_by(const spec::BodyEntry& entry) {
  if (const auto* body = std::get_if<spec::Body>(&entry))
    return copies_asked_by(*body) * pieces_asked_by(body->settings);
  return pieces_asked_by(std::get<spec::Import>(entry).node.body);
}

double pieces_asked_by(const spec::BodySettings& body) {
  return is_precut(body) ? static_cast<double>(body.fracture->pieces.value_or(1)) : 1;
}

void check_body_count(double count, const spec::Origin& place) { check_count(count, "bodies", kMostBodies, place); }

}  // namespace kiln
