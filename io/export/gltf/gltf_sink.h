#pragma once

#include "io/export/gltf/gltf_nodes.h"
#include "io/export/points/debris_recorder.h"

namespace kiln {

// Gathers a shot, and hands each thing in it to a layout.
class GltfSink : public FrameSink {
 public:
  using MakeLayout = std::function<std::unique_ptr<GltfNodes>(GltfDocument& document)>;

  GltfSink(AtomicFile& file, ExportOptions options, MakeLayout make_layout)
      : file_(file), options_(std::move(options)), make_layout_(std::move(make_layout)) {}

  void begin(const Shot& shot) override;
  void add(const Frame& frame) override;
  void finish() override;

 private:
  void add_body(BodyId id);

  AtomicFile& file_;
  ExportOptions options_;
  MakeLayout make_layout_;
  bool has_frames_ = false;
  std::unique_ptr<GltfDocument> document_;
  std::unique_ptr<GltfNodes> layout_;
  std::unique_ptr<AnimationRecorder> recorder_;
  std::unique_ptr<DeformableRecorder> deformables_;
  std::unique_ptr<DebrisRecorder> debris_;
  std::vector<CharacterMotion> characters_;
};

// Whether a layout is given the body as a piece.
bool is_moving_piece(const Shot& shot, BodyId body, ShownGeometry geometry);

}  // namespace kiln
