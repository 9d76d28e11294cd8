#include "io/export/vat/vat.h"

#include <bit>
#include <numeric>

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/export/gltf/gltf_sink.h"
#include "io/export/gltf/merged_mesh.h"
#include "io/export/points/deformable_mesh.h"
#include "io/export/vat/exr_file.h"

namespace kiln {
namespace {

constexpr int kVatVersion = 1;
constexpr std::uint32_t kTracksInU = 1024;  // a track's number is split, as engines may keep UVs as half floats
constexpr double kOfPiece = 0, kOfVertex = 1;

Rgba texel_of(const Vec3& v, double w) {
  const auto [x, y, z] = to_floats(v);
  return {x, y, z, static_cast<float>(w)};
}

// The texture holds a track for each piece and for each vertex that deforms, one after another and on through the
// ends of rows. A track is a texel with its pivot and its kind, and then two for each sample. They hold changes from
// the first pose, so what has not moved is exact even in half floats.
class VatLayout : public GltfNodes {
 public:
  VatLayout(GltfDocument& document, AtomicFile& texture)
      : GltfNodes(document),
        texture_(texture),
        samples_(sample_count(document.shot.timing)),
        track_size_(1 + 2 * samples_),
        mesh_(document) {
    // Tears, seams and debris are not yet known, but most shots that cannot fit are refused before they are baked.
    const Shot& shot = document.shot;
    std::size_t least =
        bodies_where(shot, [&](BodyId id) { return is_moving_piece(shot, id, document.options.geometry); }).size();
    for (const ShotDeformable& item : shot.deformables) least += item.points;
    check_room(least);
    if (least == 0 && std::ranges::none_of(shot.particles, &ShotParticles::is_debris)) refuse_as_empty();
  }

  void add_piece(const RigidPiece& piece) override {
    const std::size_t track = add_tracks(1);
    const double reach = mesh_.add_piece(piece, track);
    const Pose first = document_.placed(piece.animation.samples.front().pose);
    const std::vector<double> shares = merged_shares(piece);
    texels_[track * track_size_] = texel_of(first.position, kOfPiece);
    for (std::size_t sample = 0; sample < samples_; ++sample) {
      const Pose pose = document_.placed(piece.animation.samples[sample].pose);
      const Quat turn = pose.rotation == first.rotation ? Quat{} : pose.rotation * conjugate(first.rotation);
      set(track, sample, texel_of(pose.position - first.position, shares[sample]), texel_of(turn.vector(), turn.w));
      if (shares[sample] > 0) bounds_ = merged(bounds_, grown({pose.position, pose.position}, reach));
    }
  }

  void add_deformable(const DeformableAnimation& animation) override {
    DeformableMesh shown(animation);
    const FlatMesh flat(shown.mesh(), document_.convert, true);
    std::vector<std::uint32_t> tracks(flat.size());
    std::iota(tracks.begin(), tracks.end(), add_tracks(flat.size()));
    for (const std::size_t track : tracks) texels_[track * track_size_] = texel_of({}, kOfVertex);
    const std::vector<bool> present = animation.presence();
    MeshPose first;
    for (std::size_t sample = 0; sample < samples_; ++sample) {
      MeshPose pose = flat.posed(shown.pose(sample));
      for (Vec3& vertex : pose.vertices) vertex -= document_.origin;
      if (sample == 0) first = pose;
      for (std::size_t i = 0; i < flat.size(); ++i) {
        set(tracks[i], sample, texel_of(pose.vertices[i] - first.vertices[i], present[sample] ? 1 : 0),
            texel_of(pose.normals[i], 0));
      }
      if (present[sample]) bounds_ = merged(bounds_, bounds_of(pose.vertices));
    }
    mesh_.add(flat, first, tracks, animation.item().material, backs_of(animation.item()));
  }

  void finish() override {
    const std::size_t uv_set = std::max<std::size_t>(mesh_.uv_sets(), 1);
    const std::string name = document_.node_names.claim("vat");
    const auto mesh = mesh_.write(name, uv_set, [&](const std::vector<std::uint32_t>& tracks, JsonLine& attributes) {
      std::vector<float> uvs;
      for (const std::uint32_t track : tracks) {
        for (const std::uint32_t part : {track % kTracksInU, track / kTracksInU})
          uvs.push_back(static_cast<float>(part));
      }
      attributes.number("TEXCOORD_" + std::to_string(uv_set), document_.glb.add_vertex_attribute(uvs, 2));
    });
    if (!mesh) refuse_as_empty();
    const JsonLine node = JsonLine().text("name", name).number("mesh", *mesh).object("extras", description(uv_set));
    document_.roots.add(document_.nodes.add(node));

    const std::size_t width =
        std::min<std::size_t>(std::bit_ceil(side_for(texels_.size())), document_.options.vat_size);
    texels_.resize((texels_.size() + width - 1) / width * width);
    write_exr(texture_, texels_, width);
  }

 private:
  static std::size_t side_for(std::size_t texels) {
    return static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(texels))));
  }

  void check_room(std::size_t tracks) const {
    const std::size_t side = side_for(tracks * track_size_);
    if (side <= document_.options.vat_size) return;
    throw InputError(texture_.path().string() + ": " + std::to_string(tracks) + " or more pieces and vertices by " +
                     counted(static_cast<std::int64_t>(samples_), "sample") + " need at least " + std::to_string(side) +
                     " texels a side, and the limit is " + std::to_string(document_.options.vat_size) +
                     "; raise --vat-size, or write fewer --frames");
  }

  [[noreturn]] void refuse_as_empty() const {
    throw InputError(texture_.path().string() + " can hold only rigid bodies that move, debris and deformables, and " +
                     "this shot shows none; use .glb for the rest");
  }

  // Returns the first.
  std::size_t add_tracks(std::size_t count) {
    const std::size_t first = texels_.size() / track_size_;
    check_room(first + count);
    texels_.resize((first + count) * track_size_);
    return first;
  }

  void set(std::size_t track, std::size_t sample, const Rgba& shift, const Rgba& turn) {
    texels_[track * track_size_ + 1 + 2 * sample] = shift;
    texels_[track * track_size_ + 2 + 2 * sample] = turn;
  }

  JsonLine description(std::size_t uv_set) const {
    const Timing& timing = document_.shot.timing;
    const Aabb bounds =
        bounds_ == Aabb{} ? Aabb{{}, {}} : grown(bounds_, 1e-3 * length(bounds_.size()));  // for rounding
    return JsonLine()
        .number("kiln_vat", kVatVersion)
        .number("samples", static_cast<double>(samples_))
        .number("samples_per_second", timing.fps.per_second() * static_cast<double>(timing.samples_per_frame))
        .number("uv_set", static_cast<double>(uv_set))
        .vec3("low", bounds.low)
        .vec3("high", bounds.high);
  }

  AtomicFile& texture_;
  std::size_t samples_, track_size_;
  MergedMesh mesh_;
  std::vector<Rgba> texels_;
  Aabb bounds_;  // of all that shows, in any sample
};

class VatSink : public FrameSink {
 public:
  VatSink(AtomicFile& file, const ExportOptions& options)
      : mesh_((options.outputs != nullptr ? *options.outputs : own_files_).open(file.path().string() + ".glb"), options,
              [&file](GltfDocument& document) { return std::make_unique<VatLayout>(document, file); }) {}

  void begin(const Shot& shot) override { mesh_.begin(shot); }
  void add(const Frame& frame) override { mesh_.add(frame); }

  void finish() override {
    mesh_.finish();
    own_files_.commit();
  }

 private:
  OutputFiles own_files_;
  GltfSink mesh_;
};

}  // namespace

std::unique_ptr<FrameSink> make_vat_sink(AtomicFile& file, const ExportOptions& options) {
  return std::make_unique<VatSink>(file, options);
}

}  // namespace kiln
