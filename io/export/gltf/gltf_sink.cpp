#include "io/export/gltf/gltf_sink.h"

#include "io/export/deformation.h"
#include "io/export/key_reduction.h"

namespace kiln {

bool is_moving_piece(const Shot& shot, BodyId body, ShownGeometry geometry) {
  return shot.bodies[body].type != BodyType::kStatic && !is_shown_as_skin(shot, body, geometry) &&
         deformation_keys(shot.shapes[shown_shape(shot.bodies[body], geometry)], shot.timing).empty();
}

void GltfSink::begin(const Shot& shot) {
  document_ = std::make_unique<GltfDocument>(file_, shot, options_);
  layout_ = make_layout_(*document_);
  recorder_ = std::make_unique<AnimationRecorder>(file_, shot, bodies_where(shot, [](BodyId) { return true; }),
                                                  options_.key_error);
  deformables_ = std::make_unique<DeformableRecorder>(file_, shot);
  debris_ = std::make_unique<DebrisRecorder>(file_, shot);
  characters_ = motions_for(shot, options_.geometry);
}

void GltfSink::add(const Frame& frame) {
  if (!std::exchange(has_frames_, true)) document_->place_origin(frame);
  recorder_->add(frame);
  deformables_->add(frame);
  debris_->add(frame);
  for (CharacterMotion& motion : characters_) motion.add(frame);
}

void GltfSink::add_body(BodyId id) {
  const Shot& shot = document_->shot;
  if (is_shown_as_skin(shot, id, options_.geometry)) return;
  RigidPiece piece = piece_of(shot.bodies[id], recorder_->animation(id), options_.geometry);
  if (is_moving_piece(shot, id, options_.geometry)) return layout_->add_piece(piece);
  const bool moves = shot.bodies[id].type != BodyType::kStatic;
  if (moves) {
    piece.animation.keys =
        choose_keys(piece.animation.samples, recorder_->extent().radius(id), half_of(options_.key_error));
  }
  layout_->add_node(piece, moves);
}

void GltfSink::finish() {
  const Shot& shot = document_->shot;
  document_->plane_half_size = recorder_->extent().plane_half_size();
  for (BodyId id = 0; id < shot.bodies.size(); ++id) add_body(id);
  for (std::size_t i = 0; i < debris_->size(); ++i) {
    RigidPiece piece = debris_->piece(i, options_.key_error);
    piece.name = document_->node_names.claim(piece.name);
    layout_->add_piece(piece);
  }
  for (std::size_t i = 0; i < shot.deformables.size(); ++i) layout_->add_deformable(deformables_->animation(i));
  for (const CharacterMotion& motion : characters_) layout_->add_character(motion);
  recorder_.reset();
  deformables_.reset();
  debris_.reset();
  layout_->finish();
  layout_.reset();
  document_->write();
  document_.reset();
}

}  // namespace kiln
