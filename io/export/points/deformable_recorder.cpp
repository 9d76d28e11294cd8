#include "io/export/points/deformable_recorder.h"

#include <numeric>

#include "io/export/points/point_keys.h"

namespace kiln {

std::vector<Triangle> DeformableAnimation::triangles() const {
  std::vector<Triangle> torn = item_->triangles;
  std::uint32_t point = item_->points;
  for (const Split& split : *splits_) apply_split(split, point++, torn);
  return torn;
}

std::vector<bool> DeformableAnimation::presence() const {
  std::vector<bool> present(sample_count());
  for (std::size_t sample = 0; sample < present.size(); ++sample) present[sample] = status(sample).present != 0;
  return present;
}

std::size_t DeformableAnimation::splits_made(std::size_t sample) const {
  return points_[sample].bytes / sizeof(Vec3) - item_->points;
}

std::vector<Vec3> DeformableAnimation::with_all_points(const ArraySpool::Place& place) const {
  std::vector<Vec3> values = spool_->read<Vec3>(place);
  const std::size_t made = values.size() - item_->points;
  values.resize(item_->points + splits_->size());
  for (std::size_t i = made; i < splits_->size(); ++i) values[item_->points + i] = values[(*splits_)[i].from];
  return values;
}

std::vector<std::size_t> DeformableAnimation::keys(std::optional<double> error) const {
  if (!error) {
    std::vector<std::size_t> all(sample_count());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  PointKeys chooser(*error);
  for (std::size_t sample = 0; sample < sample_count(); ++sample) chooser.add(points(sample));
  return chooser.keys();
}

void DeformableRecorder::add(const Frame& frame) {
  for (std::size_t i = 0; i < items_.size(); ++i) {
    const DeformableSample& sample = frame.deformables[i];
    Recorded& item = items_[i];
    spool_.add(item.points, sample.points);
    spool_.add(item.velocities, sample.velocities);
    spool_.add(item.statuses, std::vector<DeformableAnimation::Status>{
                                  {sample.pin_force, sample.asleep ? 1U : 0U, sample.present ? 1U : 0U}});
    if (sample.splits.size() > item.splits.size()) item.splits = sample.splits;
  }
}

DeformableAnimation DeformableRecorder::animation(std::size_t index) {
  DeformableAnimation result;
  result.item_ = &shot_.deformables[index];
  result.splits_ = &items_[index].splits;
  result.spool_ = &spool_;
  result.points_ = spool_.places(items_[index].points);
  result.velocities_ = spool_.places(items_[index].velocities);
  result.statuses_ = spool_.places(items_[index].statuses);
  return result;
}

}  // namespace kiln
