// Particles as points, as grains of debris, or as a liquid's surface.
#include <numeric>

#include "core/frame/debris.h"
#include "core/liquid/surface/surface_mesh.h"
#include "core/math/elementary.h"
#include "io/export/observer/particle_history.h"
#include "io/export/observer/sight.h"
#include "io/export/points/liquid_surface.h"

namespace kiln {
namespace {

void append_face_set(FaceSet& faces, const FaceSet& more) {
  const auto first = static_cast<std::uint32_t>(faces.welds.size());
  for (const auto& [a, b, c] : more.triangles) faces.triangles.push_back({first + a, first + b, first + c});
  for (const std::uint32_t weld : more.welds) faces.welds.push_back(first + weld);
  faces.colours.insert(faces.colours.end(), more.colours.begin(), more.colours.end());
  for (std::size_t set = 0; set < more.uv_sets.size(); ++set)
    faces.uv_sets[set].insert(faces.uv_sets[set].end(), more.uv_sets[set].begin(), more.uv_sets[set].end());
}

class ParticleSight : public Sight {
 public:
  ParticleSight(SightSetting& setting, std::uint32_t index)
      : index_(index),
        item_(setting.shot.particles[index]),
        light_speed_(setting.pace.speed),
        colour_(srgb_to_linear(material_colour(setting.shot, item_.material))),
        history_(setting.pace, item_.name) {
    if (!item_.is_debris()) {
      place_ = setting.add({.object = item_.name,
                            .group = item_.has_surface ? "surfaces" : "particles",
                            .material = {.material = item_.material},
                            .particles = item_.has_surface ? kNone : index});
    }
    for (std::uint32_t choice = 0; choice < item_.debris_shapes.size(); ++choice) {
      const RenderMesh mesh = shown_mesh(setting.shot.shapes[item_.debris_shapes[choice]], setting.geometry);
      const auto never = [](const Vec3&) { return kInfinity; };  // a grain is too small to bend
      for (DividedMesh::Part& part : setting.divided(item_.name, mesh, item_.material, never).parts) {
        Grain& grain = grains_.emplace_back(
            Grain{choice, setting.add({.object = item_.name, .group = "debris", .material = part.material}),
                  std::move(part.faces)});
        for (const std::uint32_t point : part.points) grain.vertices.push_back(mesh.vertices[point]);
      }
    }
  }

  void add(const Frame& frame) override { history_.add(frame.particles[index_]); }
  void forget(const Eye& eye) override { history_.forget(eye); }

  // A ball is seen as wide as it is, at the distance at which it is seen, so widths stay.
  void show(const Eye& eye, View& view) const override {
    ParticleSample& sample = view.frame.particles[index_] = history_.emitted(eye);
    if (item_.is_debris()) {
      for (const Grain& grain : grains_) view.meshes[grain.place] = seen_grains(eye, grain, sample);
    } else {
      view.meshes[place_] = item_.has_surface ? seen_surface(eye, sample) : seen_points(eye, sample);
    }
    for (Vec3& position : sample.positions) position = eye.seen_position(position);
    for (Vec3& velocity : sample.velocities) velocity = eye.seen_velocity(velocity);
  }

 private:
  // The faces of one material, of one of the shapes.
  struct Grain {
    std::uint32_t choice = 0;
    std::size_t place = 0;
    FaceSet faces;
    std::vector<Vec3> vertices;
  };

  SeenMesh seen_points(const Eye& eye, const ParticleSample& sample) const {
    SeenMesh seen{std::make_shared<FaceSet>()};
    for (std::size_t i = 0; i < sample.ids.size(); ++i) {
      add_seen_vertex(seen, eye, {sample.positions[i], sample.velocities[i]}, colour_);
      if (sample.temperatures.empty()) continue;
      seen.colours[i] = to_floats(glowing(to_vec3(seen.colours[i]), sample.temperatures[i] * seen.dopplers[i]));
    }
    return seen;
  }

  // The baked surfaces share no vertices from one sample to the next, so a new one is laid over the particles where
  // their light left them. Each of its vertices is then on the light cone too.
  SeenMesh seen_surface(const Eye& eye, ParticleSample& sample) const {
    if (!sample.ids.empty()) sample.surface = liquid::surface_of(sample.positions, sample.widths.front());
    auto faces = std::make_shared<FaceSet>(FaceSet{.triangles = sample.surface.triangles});
    faces->welds.resize(sample.surface.vertices.size());
    std::iota(faces->welds.begin(), faces->welds.end(), 0);
    const auto [red, green, blue] = to_floats(colour_);
    faces->colours.assign(faces->welds.size(), {red, green, blue, 1});
    SeenMesh seen{std::move(faces)};
    const std::vector<Vec3> velocities = surface_velocities(sample);
    for (std::size_t i = 0; i < velocities.size(); ++i)
      add_seen_vertex(seen, eye, {sample.surface.vertices[i], velocities[i]}, colour_);
    sample.surface.vertices = seen.vertices;
    return seen;
  }

  SeenMesh seen_grains(const Eye& eye, const Grain& grain, const ParticleSample& sample) const {
    auto faces = std::make_shared<FaceSet>();
    faces->uv_sets.resize(grain.faces.uv_sets.size());
    SeenMesh seen{faces};
    for (std::size_t i = 0; i < sample.ids.size(); ++i) {
      if (debris_choice(item_, sample.ids[i]) != grain.choice) continue;
      append_face_set(*faces, grain.faces);
      const Vec3 &centre = sample.positions[i], &velocity = sample.velocities[i];
      const Quat rotation = debris_rotation(item_, sample.ids[i], sample.turns[i]);
      const double sent = -eye.lateness(centre, 0);
      for (std::size_t vertex = 0; vertex < grain.vertices.size(); ++vertex) {
        const Vec3 arm =
            contracted(rotate(rotation, grain.vertices[vertex] * sample.widths[i]), velocity / light_speed_);
        const Rgba& own = grain.faces.colours[vertex];
        add_seen_vertex(seen, eye, eye.emission_on_line({centre + arm, velocity, sent}), {own[0], own[1], own[2]});
      }
    }
    return seen;
  }

  std::uint32_t index_;
  const ShotParticles& item_;
  double light_speed_;
  Vec3 colour_;
  ParticleHistory history_;
  std::size_t place_ = 0;  // among the view's meshes, unless it is debris
  std::vector<Grain> grains_;
};

}  // namespace

std::unique_ptr<Sight> particle_sight(SightSetting& setting, std::uint32_t index) {
  return std::make_unique<ParticleSight>(setting, index);
}

}  // namespace kiln
