// UsdPreviewSurface materials, as Looks.
#pragma once

#include "io/mesh/texture_file.h"
#include "io/usd/reply.h"

namespace kiln::usd {

class PreviewLooks {
 public:
  PreviewLooks(const Reply& stage, const std::filesystem::path& file, MeshFile& model)
      : stage_(stage), files_(file, model) {}

  // A texture names its UV set, which each mesh numbers in its own way.
  std::shared_ptr<const Look> find(std::size_t material, const RenderMesh& mesh, bool two_sided);

  // For a prim that has only a displayColor.
  std::shared_ptr<const Look> plain(const Rgba& colour, bool two_sided);

  bool shows_display_colour(std::size_t material) const;

 private:
  Look look_of(const Reply& material, const std::vector<std::string>& uv_sets);
  std::optional<Texture> texture_of(const Reply& input, const std::vector<std::string>& uv_sets);
  std::shared_ptr<const Image> image_at(std::size_t index);

  const Reply& stage_;
  TextureFiles files_;
  std::map<std::size_t, std::shared_ptr<const Image>> images_;
  std::map<std::tuple<std::size_t, std::vector<std::string>, bool>, std::shared_ptr<const Look>> looks_;
  std::map<std::pair<Rgba, bool>, std::shared_ptr<const Look>> plain_looks_;
};

}  // namespace kiln::usd
