#include "io/export/points/points_json.h"

#include "core/frame/debris.h"
#include "io/scene/kind_words.h"

namespace kiln {
namespace {

// The numbers of vectors and of triangles follow each other in one list.
template <class Item>
JsonList flat_list(const std::vector<Item>& items) {
  JsonList list;
  for (const Item& item : items) {
    if constexpr (std::is_arithmetic_v<Item>) {
      list.add(static_cast<double>(item));
    } else {
      for (int i = 0; i < 3; ++i) list.add(item[i]);
    }
  }
  return list;
}

JsonLine sample_json(const ShotDeformable& item, const DeformableSample& sample) {
  JsonList splits;
  for (const Split& split : sample.splits) {
    splits.add(JsonLine().number("from", split.from).list("triangles", flat_list(split.triangles)));
  }
  JsonLine line;
  line.text("name", item.name)
      .boolean("asleep", sample.asleep)
      .boolean("present", sample.present)
      .vec3("pin_force", sample.pin_force)
      .list("splits", splits)
      .list("points", flat_list(sample.points))
      .list("velocities", flat_list(sample.velocities));
  return line;
}

void add_debris(JsonLine& into, const ShotParticles& item, const ParticleSample& sample) {
  JsonList shapes, rotations;
  for (std::size_t i = 0; i < sample.ids.size(); ++i) {
    shapes.add(debris_choice(item, sample.ids[i]));
    const auto [x, y, z, w] = debris_rotation(item, sample.ids[i], sample.turns[i]);
    for (const double part : {x, y, z, w}) rotations.add(part);
  }
  into.list("shapes", shapes).list("rotations", rotations);
}

JsonLine sample_json(const ShotParticles& item, const ParticleSample& sample) {
  JsonLine line;
  line.text("name", item.name)
      .list("ids", flat_list(sample.ids))
      .list("positions", flat_list(sample.positions))
      .list("velocities", flat_list(sample.velocities))
      .list("widths", flat_list(sample.widths))
      .list("ages", flat_list(sample.ages))
      .list("temperatures", flat_list(sample.temperatures));
  if (item.is_debris()) add_debris(line, item, sample);
  if (!item.has_surface) return line;
  const auto& [vertices, triangles] = sample.surface;
  line.object("surface", JsonLine().list("vertices", flat_list(vertices)).list("triangles", flat_list(triangles)));
  return line;
}

template <class Item>
JsonLine object_json(const Item& item) {
  return JsonLine().text("name", item.name).text("kind", word_for(item.kind)).number("material", item.material);
}

void add_lists(JsonLine& into, const JsonList& deformables, const JsonList& particles) {
  if (!deformables.empty()) into.list("deformables", deformables);
  if (!particles.empty()) into.list("particles", particles);
}

}  // namespace

void describe_objects(JsonLine& into, const Shot& shot) {
  JsonList deformables, particles;
  for (const ShotDeformable& item : shot.deformables) {
    deformables.add(object_json(item)
                        .number("width", item.width)
                        .number("points", item.points)
                        .list("triangles", flat_list(item.triangles))
                        .list("strand_starts", flat_list(item.strand_starts)));
  }
  for (const ShotParticles& item : shot.particles) {
    particles.add(object_json(item).boolean("has_surface", item.has_surface));
  }
  add_lists(into, deformables, particles);
}

void describe_points(JsonLine& into, const Shot& shot, const Frame& frame) {
  JsonList deformables, particles;
  for (std::size_t i = 0; i < shot.deformables.size(); ++i) {
    deformables.add(sample_json(shot.deformables[i], frame.deformables[i]));
  }
  for (std::size_t i = 0; i < shot.particles.size(); ++i) {
    particles.add(sample_json(shot.particles[i], frame.particles[i]));
  }
  add_lists(into, deformables, particles);
}

}  // namespace kiln
