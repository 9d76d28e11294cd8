#include "io/export/preview/preview.h"

#include "io/export/appearance.h"
#include "io/export/preview/force_packer.h"
#include "io/export/preview/motion_packer.h"
#include "io/export/preview/page_characters.h"
#include "io/export/preview/point_tracks.h"
#include "io/export/shot_json.h"

namespace kiln {
namespace {

constexpr int kPreviewVersion = 2;

class PreviewDataSink : public FrameSink {
 public:
  PreviewDataSink(AtomicFile& file, const ExportOptions& options)
      : file_(file), geometry_(options.geometry), warn_(options.warn) {}

  void begin(const Shot& shot) override {
    shot_ = &shot;
    packer_ = std::make_unique<MotionPacker>(shot);
    forces_ = std::make_unique<ForcePacker>(shot);
    tracks_ = std::make_unique<PointTracks>(shot, PageBudget{}, [this](std::size_t track, std::string_view chunk) {
      write_page_bytes(file_, "track-" + std::to_string(track), chunk);
    });
    characters_ = motions_for(shot, ShownGeometry::kDisplay);
  }

  void add(const Frame& frame) override {
    packer_->add(frame);
    if (packer_->samples_held() == packer_->samples_per_chunk()) write_chunk();
    tracks_->add(frame);
    for (CharacterMotion& character : characters_) character.add(frame);
    if (frame.forces) write_page_bytes(file_, "forces", forces_->pack(frame));
    energy_.add(frame.metrics.kinetic_energy + frame.metrics.potential_energy);
    kinetic_energy_.add(frame.metrics.kinetic_energy);
    overlap_.add(frame.metrics.deepest_overlap);
    awake_.add(frame.metrics.awake_bodies);
    for (const Warning& warning : frame.warnings) {
      JsonLine entry = JsonLine().number("frame", warning.frame).text("message", warning.message);
      if (!warning.object.empty()) entry.text("object", warning.object);
      if (warning.a != kNone) entry.number("body", warning.a);
      if (warning.b != kNone) entry.number("other", warning.b);
      warnings_.add(entry);
    }
  }

  void finish() override {
    if (packer_->samples_held() > 0) write_chunk();
    PageMeshes meshes(file_, *shot_, warn_);
    JsonLine shot = JsonLine().number("kiln_preview", kPreviewVersion);
    describe_shot(shot, *shot_);
    describe_objects(shot, meshes);
    JsonList quanta;
    for (const double quantum : packer_->quanta()) quanta.add(quantum);
    shot.text("geometry", geometry_ == ShownGeometry::kDisplay ? "display" : "collision")
        .list("looks", meshes.looks())
        .list("quanta", quanta)
        .number("samples_per_chunk", static_cast<double>(packer_->samples_per_chunk()))
        .number("fewest_forces", static_cast<double>(forces_->fewest_kept()))
        .list("energy", energy_)
        .list("kinetic_energy", kinetic_energy_)
        .list("overlap", overlap_)
        .list("awake", awake_)
        .list("warnings", warnings_);
    write_page_json(file_, "shot", shot);
  }

 protected:
  AtomicFile& file() const { return file_; }

 private:
  void write_chunk() { write_page_bytes(file_, "motion", packer_->take_chunk()); }

  void describe_objects(JsonLine& into, PageMeshes& meshes) const {
    JsonList bodies, characters, track_meshes;
    for (BodyId id = 0; id < shot_->bodies.size(); ++id) {
      const ShotBody& body = shot_->bodies[id];
      JsonLine line = describe_body(body)
                          .boolean("coloured", shot_->materials[body.material].colour.has_value())
                          .number("collision", meshes.of_shape(body.shape, ShownGeometry::kCollision, body.material))
                          .vec3("centre", animation_centre(body));
      if (!is_shown_as_skin(*shot_, id, ShownGeometry::kDisplay)) {
        const std::uint32_t shape = shown_shape(body, ShownGeometry::kDisplay);
        line.number("display", meshes.of_shape(shape, ShownGeometry::kDisplay, body.material));
      }
      bodies.add(line);
    }
    for (const CharacterMotion& character : characters_) characters.add(describe_character(character, meshes));
    for (std::size_t i = 0; i < shot_->deformables.size(); ++i) {
      const std::uint32_t mesh = meshes.of_deformable(shot_->deformables[i], tracks_->splits_of(i));
      track_meshes.add(mesh == kNone ? JsonLine() : JsonLine().number("mesh", mesh));
    }
    for (const ShotParticles& item : shot_->particles) {
      JsonList shapes;
      for (const std::uint32_t shape : item.debris_shapes) {
        shapes.add(meshes.of_shape(shape, ShownGeometry::kDisplay, item.material));
      }
      track_meshes.add(JsonLine().list("debris", shapes));
    }
    into.list("bodies", bodies).list("characters", characters);
    into.list("tracks", tracks_->describe()).list("track_meshes", track_meshes);
  }

  AtomicFile& file_;
  ShownGeometry geometry_;
  Warn warn_;
  const Shot* shot_ = nullptr;
  std::unique_ptr<MotionPacker> packer_;
  std::unique_ptr<ForcePacker> forces_;
  std::unique_ptr<PointTracks> tracks_;
  std::vector<CharacterMotion> characters_;
  JsonList energy_, kinetic_energy_, overlap_, awake_, warnings_;
};

class PreviewSink : public PreviewDataSink {
 public:
  using PreviewDataSink::PreviewDataSink;

  void begin(const Shot& shot) override {
    write_page_start(file(), kPreviewSource);
    PreviewDataSink::begin(shot);
  }

  void finish() override {
    PreviewDataSink::finish();
    write_page_end(file(), kPreviewSource);
  }
};

}  // namespace

std::unique_ptr<FrameSink> make_preview_sink(AtomicFile& file, const ExportOptions& options) {
  return std::make_unique<PreviewSink>(file, options);
}

std::unique_ptr<FrameSink> make_preview_data_sink(AtomicFile& file, const ExportOptions& options) {
  return std::make_unique<PreviewDataSink>(file, options);
}

}  // namespace kiln
