#include "io/export/loop/frame_spool.h"

#include "io/cache/frame_record.h"

namespace kiln {

void FrameSpool::add(const Frame& frame) {
  bodies_.resize(shot_.bodies.size());
  Record record = frame_record(frame, bodies_);
  put_points(record, frame, points_);
  std::string bytes;
  record.append_to(bytes);
  scratch_.append(bytes);
  ends_.push_back(scratch_.size());
}

Frame FrameSpool::take() {
  if (taken_ == 0) {
    bodies_.assign(shot_.bodies.size(), {});
    points_ = {};
  }
  std::string bytes(ends_[taken_ + 1] - ends_[taken_], '\0');
  scratch_.read(ends_[taken_++], bytes.data(), bytes.size());
  std::string_view rest = bytes;
  Record record = Record::parse(rest);
  take_points(record, shot_, points_);
  Frame frame = frame_from(std::move(record), bodies_, shot_);
  frame.bodies = bodies_;
  frame.deformables = points_.deformables;
  frame.particles = points_.particles;
  return frame;
}

}  // namespace kiln
