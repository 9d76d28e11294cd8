// One thing of a shot, which takes the bake's frames and tells how it is seen.
#pragma once

#include <map>

#include "io/export/observer/survey.h"
#include "io/export/points/deformable_recorder.h"
#include "io/export/unique_names.h"

namespace kiln {

// Sights work side by side, so each writes only to its own places in a view.
class Sight {
 public:
  virtual ~Sight() = default;
  virtual void add(const Frame& frame) = 0;  // throws InputError if it is as fast as light
  virtual void forget(const Eye& eye) = 0;
  virtual void show(const Eye& eye, View& view) const = 0;  // once the frames reach the eye's time
};

// What sights are made from, and the list of meshes that they add to. It must outlive them and the list.
class SightSetting {
 public:
  SightSetting(const LightPace& its_pace, const ViewSurvey& its_survey, ShownGeometry its_geometry,
               std::vector<ViewMesh>& meshes);

  // Returns its place in the list. Its name and its white look are filled in.
  std::size_t add(ViewMesh mesh);

  // Throws InputError.
  DividedMesh divided(const std::string& name, const RenderMesh& mesh, std::uint32_t material, const EdgeLimit& limit,
                      bool can_tear = false) const;

  const Shot& shot;
  LightPace pace;
  const ViewSurvey& survey;
  ShownGeometry geometry;

 private:
  std::vector<ViewMesh>& meshes_;
  UniqueNames names_;
  std::map<FaceMaterial, Look> looks_;
};

// Adds a vertex to a mesh.
void add_seen_vertex(SeenMesh& mesh, const Eye& eye, const Emission& source, const Vec3& colour);

std::unique_ptr<Sight> body_sight(SightSetting& setting, BodyId body);
std::unique_ptr<Sight> character_sight(SightSetting& setting, const Character& character);
std::unique_ptr<Sight> particle_sight(SightSetting& setting, std::uint32_t index);

// Those of one recorder read from one file, so only one of them may `add` at a time.
std::unique_ptr<Sight> deformable_sight(SightSetting& setting, std::size_t index, DeformableAnimation animation);

}  // namespace kiln
