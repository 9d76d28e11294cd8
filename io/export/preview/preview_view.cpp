// The page that looks out from an observer, whose script is in page/observer.
#include "io/export/binary.h"
#include "io/export/observer/view.h"
#include "io/export/preview/page_looks.h"
#include "io/export/preview/preview.h"
#include "io/export/shot_json.h"
#include "io/platform/encoding.h"

namespace kiln {
namespace {

JsonLine faces_json(const FaceSet& faces, const FaceMaterial& material) {
  JsonLine line = JsonLine().text("triangles", base64(bytes_of(faces.triangles)));
  line.text("welds", base64(bytes_of(faces.welds)));
  const std::optional<Texture>& map = material.look->colour_map;
  if (map && !faces.uv_sets.empty()) line.text("uvs", base64(bytes_of(faces.uv_sets[material.uv_set_of(*map)])));
  return line;
}

// The square root of each, which spends a byte's steps about as the eye does.
std::vector<std::uint8_t> colour_bytes(const std::vector<Float3>& colours) {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(3 * colours.size());
  for (const Float3& colour : colours) {
    for (const float part : colour)
      bytes.push_back(static_cast<std::uint8_t>(std::lround(255 * std::sqrt(std::max(part, 0.0F)))));
  }
  return bytes;
}

class PreviewViewSink : public ViewSink {
 public:
  PreviewViewSink(AtomicFile& file, Warn warn) : file_(file), warn_(std::move(warn)) {}

  void begin(const ViewShot& shot) override {
    shot_ = &shot;
    write_page_start(file_, kObserverSource);
  }

  // A page that would be too large for a browser holds only some of the samples, evenly spread.
  void add(const View& view) override {
    constexpr std::int64_t kMostBytes = 64'000'000;
    const std::int64_t sample = world_times_.add(view.world_time), count = sample_count(shot_->shot.timing);
    betas_.add(view.beta);
    if (sample + 1 < count && bytes_ > kMostBytes / count * sample) return;
    kept_.add(static_cast<double>(sample));
    JsonList meshes;
    for (std::size_t i = 0; i < view.meshes.size(); ++i) {
      const ViewMesh& mesh = shot_->meshes[i];
      const SeenMesh& seen = view.meshes[i];
      JsonLine line = mesh.faces || mesh.particles != kNone ? JsonLine() : faces_json(*seen.faces, mesh.material);
      line.boolean("present", seen.present).text("positions", base64(bytes_of(as_floats(seen.vertices))));
      line.text("colours", base64(bytes_of(colour_bytes(seen.colours))));
      if (mesh.particles != kNone) {
        const std::vector<double>& widths = view.frame.particles[mesh.particles].widths;
        line.text("widths", base64(bytes_of(std::vector<float>(widths.begin(), widths.end()))));
      }
      bytes_ += std::ssize(line.members());
      meshes.add(line);
    }
    write_page_json(file_, "view", JsonLine().list("meshes", meshes));
  }

  void finish() override {
    PageLooks looks(file_, shot_->shot, warn_);
    JsonList meshes;
    for (const ViewMesh& mesh : shot_->meshes) {
      JsonLine line = mesh.faces ? faces_json(*mesh.faces, mesh.material) : JsonLine();
      line.text("name", mesh.name).number("look", looks.number_of(mesh.material));
      meshes.add(line.boolean("two_sided", mesh.two_sided).boolean("is_points", mesh.particles != kNone));
    }
    JsonLine shot;
    describe_shot(shot, shot_->shot);
    shot.text("observer", shot_->shot.bodies[shot_->observer].name)
        .number("light_speed", shot_->light_speed)
        .vec3("heading", shot_->heading)
        .list("world_times", world_times_)
        .list("betas", betas_)
        .list("kept", kept_)
        .list("meshes", meshes)
        .list("looks", looks.list());
    write_page_json(file_, "shot", shot);
    write_page_end(file_, kObserverSource);
  }

 private:
  AtomicFile& file_;
  Warn warn_;
  const ViewShot* shot_ = nullptr;
  JsonList world_times_, betas_, kept_;
  std::int64_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<ViewSink> make_preview_view_sink(AtomicFile& file, const ExportOptions& options) {
  return std::make_unique<PreviewViewSink>(file, options.warn);
}

}  // namespace kiln
