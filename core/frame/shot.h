#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/frame/fingerprint.h"
#include "core/frame/frame.h"
#include "core/scene/scene.h"

namespace kiln {

struct ShotMaterial {
  std::string name;
  std::optional<Vec3> colour;  // sRGB, 0 to 1
  Paint paint = Paint::kBareFaces;
};

struct ShotBody {
  std::string name;
  BodyType type = BodyType::kDynamic;
  std::uint32_t shape = 0;
  std::uint32_t display = kNone;
  std::uint32_t material = 0;
  double mass = 0;      // kg; 0 for a body that is never dynamic
  Vec3 centre_of_mass;  // in the pivot's frame
};

struct ShotJoint {
  std::string name;
  BodyId a = kNone, b = kNone;
};

// All that stays the same from one frame of a bake to the next.
struct Shot {
  LengthUnit unit = LengthUnit::kMetre;
  UpAxis up = UpAxis::kY;
  Timing timing;
  Quality quality = Quality::kFilm;
  Integrator integrator = Integrator::kRk45;
  double step_rate = 0;
  std::vector<ShotMaterial> materials;
  std::vector<Shape> shapes;
  std::vector<ShotBody> bodies;   // by BodyId
  std::vector<ShotJoint> joints;  // the scene's, without the glue
  Fingerprint fingerprint;
  std::vector<ShotDeformable> deformables;
  std::vector<ShotParticles> particles;
  std::shared_ptr<const Provenance> provenance;
  std::shared_ptr<const CharacterScene> characters;  // null if it has none
  bool has_air = false;                              // its frames have a volume of smoke, fire or dust
};

// Takes a bake as it is made: begin, each of the shot's samples in order, then finish. One that is destroyed before
// it has finished leaves no trace.
class FrameSink {
 public:
  virtual ~FrameSink() = default;
  virtual void begin(const Shot& shot) = 0;  // `shot` lives until finish returns
  virtual void add(const Frame& frame) = 0;
  virtual void finish() = 0;
};

// A finished bake that can be read at any frame.
class FrameSource {
 public:
  virtual ~FrameSource() = default;
  virtual const Shot& shot() const = 0;
  virtual std::int64_t frame_count() const = 0;
  virtual Frame read(std::int64_t sample) = 0;
};

}  // namespace kiln
