// What must be known of a whole shot before its first view: the observer's path, and how finely to divide each mesh.
#pragma once

#include "io/export/appearance.h"
#include "io/export/observer/divided_mesh.h"
#include "io/export/observer/observer_path.h"

namespace kiln {

class ViewSurvey {
 public:
  // No edge is to span more than `edge_angle` radians, from the nearest that the observer comes to it.
  ViewSurvey(const LightPace& pace, BodyId observer, double edge_angle);

  void add(const Frame& frame);
  void finish();

  BodyId observer() const { return observer_; }
  const ObserverPath& path() const { return path_; }
  const Frame& first_frame() const { return first_; }  // only its bodies

  double plane_half_size(BodyId body) const;

  // For a mesh in the frame of a body's pivot, for one that stands for some bodies, and for that of a deformable.
  EdgeLimit body_limit(BodyId body, const RenderMesh& mesh) const;
  EdgeLimit skin_limit(std::span<const BodyId> bodies, const RenderMesh& mesh) const;
  EdgeLimit deformable_limit(std::size_t index, const RenderMesh& mesh) const;

 private:
  EdgeLimit even_limit(double nearest, const RenderMesh& mesh) const;

  const Shot& shot_;
  BodyId observer_;
  double edge_angle_;
  ObserverPath path_;
  ShotExtent extent_;
  Frame first_;
  std::vector<double> nearest_bodies_, nearest_deformables_;
  std::vector<Vec3> corners_;  // of a line that keeps close to the path
  double path_length_ = 0;
};

}  // namespace kiln
