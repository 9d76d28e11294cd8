// A shot as an observer sees it. Each vertex has a time of its own, so nothing is rigid, and all is given as meshes in
// the frame in which the observer rests at the origin.
#pragma once

#include "io/export/face_material.h"

namespace kiln {

// Faces of one material, with one value of each attribute at a vertex.
struct FaceSet {
  std::vector<Triangle> triangles;
  std::vector<std::uint32_t> welds;  // for each vertex, the first one that it is shaded as one with
  std::vector<std::vector<Float2>> uv_sets;
  std::vector<Rgba> colours;  // at rest
};

struct ViewMesh {
  std::string name, object;  // its own, which is unique; and that of the body or other thing that it shows
  std::string group;         // "bodies", "characters", "deformables", "particles", "surfaces" or "debris"
  FaceMaterial material;     // whose look is white, unless it has a texture: the vertices have the colour
  bool two_sided = false;
  std::shared_ptr<const FaceSet> faces;  // null if its faces change from frame to frame
  std::uint32_t particles = kNone;       // into Shot::particles, if it is their points and has no faces
};

struct SeenMesh {
  std::shared_ptr<const FaceSet> faces;
  bool present = true;
  std::vector<Vec3> vertices;
  std::vector<float> dopplers;
  std::vector<Float3> colours;  // linear, 0 to 1
};

struct ViewShot {
  Shot shot;  // with the observer's timing. No body is static, since all pass by.
  BodyId observer = kNone;
  double light_speed = 0;
  Vec3 heading;  // a unit vector
  std::vector<ViewMesh> meshes;
};

struct View {
  Frame frame;                   // pivots and points where they are seen, at a time on the observer's clock
  double world_time = 0;         // as SampleTime::time
  double beta = 0;               // the observer's speed over that of light
  std::vector<double> dopplers;  // by body
  std::vector<SeenMesh> meshes;  // one for each of ViewShot::meshes
};

// As a FrameSink.
class ViewSink {
 public:
  virtual ~ViewSink() = default;
  virtual void begin(const ViewShot& shot) = 0;
  virtual void add(const View& view) = 0;
  virtual void finish() = 0;
};

// Of the surface as it is seen, by vertex.
std::vector<Vec3> seen_normals(const FaceSet& faces, const std::vector<Vec3>& vertices);

// Of a camera that looks along its own -z with y up, so that it looks along the heading.
Quat camera_rotation(const Vec3& heading, UpAxis up);

}  // namespace kiln
