// Short ways to write deformables, and to measure them.
#pragma once

#include "core/scene/deformables.h"
#include "tests/core/support/bakes.h"

namespace kiln::testing {

class SoftScene : public TestScene {
 public:
  explicit SoftScene(double duration, double friction = 0.5);

  // In order of name. The reference lasts until the next is added.
  DeformableDescription& add_deformable(DeformableDescription deformable);

 private:
  std::shared_ptr<DeformableScene> items_;
};

// 100 g a metre, 1 cm thick, and limp.
DeformableDescription rope_through(const std::vector<Vec3>& points);
DeformableDescription rope_between(const Vec3& from, const Vec3& to, int segments);

// 200 g a square metre. Its points are in rows along `u`.
DeformableDescription cloth_grid(const Vec3& corner, const Vec3& u, const Vec3& v, int cells_u, int cells_v);

DeformableDescription soft_box(const Vec3& low, const Vec3& size, std::array<int, 3> cells, double youngs_modulus);
DeformableDescription shell_ball(const Vec3& centre, double radius, double pressure);

Pin pin_where(const DeformableDescription& deformable, const std::function<bool(const Vec3&)>& is_held);

// One of each kind, in wind. A ball tears the cloth, and dents the soft body.
SoftScene mixed_scene(double duration);

std::string warnings_of(const Baked& baked);
Aabb bounds_around(const std::vector<Vec3>& points);
Vec3 mean_of(const std::vector<Vec3>& values);

// The edges that pass through a triangle with which they share no point, in exact arithmetic.
int count_crossings(const std::vector<Vec3>& points, const std::vector<Triangle>& triangles);

// The same for all the sheets and solids of a frame together, with their tears.
int count_crossings(const Shot& shot, const Frame& frame);

}  // namespace kiln::testing
