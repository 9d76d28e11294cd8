#include "core/liquid/boundary/wet_points.h"

namespace kiln::liquid {

void WetPoints::begin_step(const SubsystemStep& step) {
  for (auto& [body, surface] : surfaces) {
    const std::optional<Obstacle> obstacle = step.obstacle(body);
    if (!obstacle) continue;
    const std::vector<Vec3>& velocities = obstacle->collider->surface.vertex_velocities;
    for (std::size_t i = 0; i < surface.points.size(); ++i) {
      WetPoint& point = surface.points[i];
      const Vec3 drag = (point.load.velocity - velocities[i]) * point.load.drag;
      point.felt = point.load.force + drag;
      point.dragged += drag * step.dt;
      if (point.layer == 0) point.load.velocity = velocities[i];
    }
  }
}

void WetPoints::drift(double length) {
  for (auto& [body, surface] : surfaces) {
    for (WetPoint& point : surface.points) {
      point.gathered += point.push * length;
      point.owed -= point.push * length;
    }
  }
}

void WetPoints::end_step(double dt) {
  constexpr double kWakingChange = 0.02;  // of the whole load; chosen to be above a still liquid's noise
  for (auto& [body, surface] : surfaces) {
    surface.steady_forces.resize(surface.points.size());
    double size = 0, change = 0;
    for (std::size_t i = 0; i < surface.points.size(); ++i) {
      WetPoint& point = surface.points[i];
      point.load.force = std::exchange(point.gathered, {}) / dt;
      size += length(surface.steady_forces[i]);
      change += length(point.load.force - surface.steady_forces[i]);
    }
    surface.is_steady = change <= kWakingChange * size;
    for (std::size_t i = 0; i < surface.points.size() && !surface.is_steady; ++i)
      surface.steady_forces[i] = surface.points[i].load.force;
  }
}

void WetPoints::settle_drag(Particles& particles, const LiquidScene& scene) {
  if (surfaces.empty()) return;
  std::ranges::stable_sort(layers, {}, &LayerPart::particle);
  parallel_for(particles.size(), 8 * kChunk, [&](std::size_t i) {
    Particle& particle = particles[i];
    Vec3 impulse;
    for (auto part = std::ranges::lower_bound(layers, particle.id, {}, &LayerPart::particle);
         part != layers.end() && part->particle == particle.id; ++part) {
      const WetPoint& point = surfaces.at(part->body).points[part->point];
      impulse += point.dragged * (part->mass / point.clinging);
    }
    particle.velocity = to_float3(particle.velocity.vec3() - impulse / scene.particle_mass(particle.liquid));
  });
  layers.clear();
  for (auto& [body, surface] : surfaces) {
    for (WetPoint& point : surface.points) {
      point.dragged = {};
      point.layer = 0;
    }
  }
}

WetPoint& WetPoints::at(const Obstacle& surface, std::uint32_t point) {
  std::vector<WetPoint>& points = surfaces[surface.body].points;
  points.resize(surface.point_masses.size());
  return points[point];
}

}  // namespace kiln::liquid
