// What a stage's gprims show: faces, primvars and materials.
#pragma once

#include "io/mesh/usd/polygons.h"
#include "io/mesh/usd/preview_looks.h"
#include "io/mesh/usd/remarks.h"

namespace kiln::usd {

class StageSurfaces {
 public:
  StageSurfaces(const Reply& stage, const std::filesystem::path& file, MeshFile& model, Remarks& remarks)
      : stage_(stage), model_(model), remarks_(remarks), looks_(stage, file, model) {}

  // From an index into the stage's surfaces to one into the model's. `prim` is the path that remarks name.
  std::uint32_t find(std::size_t index, const std::string& prim);

 private:
  template <class T>
  Primvar<T> primvar_of(const Reply& given, const Polygons& polygons, const std::string& prim);
  void add_normals_and_uvs(const Reply& given, Polygons& polygons, const std::string& prim);
  void add_materials(const Reply& surface, Polygons& polygons, const std::string& prim);
  Primvar<Rgba> colours_of(const Reply& surface, const Polygons& polygons, const std::string& prim);

  const Reply& stage_;
  MeshFile& model_;
  Remarks& remarks_;
  PreviewLooks looks_;
  std::map<std::size_t, std::uint32_t> known_;
};

}  // namespace kiln::usd
