// Gathers deformables for the formats whose meshes keep one topology. That is the last sample's: until a tear splits a
// point off, it lies on the one that it comes from.
#pragma once

#include <optional>

#include "core/frame/shot.h"
#include "io/export/points/array_spool.h"

namespace kiln {

// One deformable in every sample. It reads from its recorder, which must outlive it.
class DeformableAnimation {
 public:
  struct Status {
    Vec3 pin_force;
    std::uint32_t asleep = 0, present = 1;
  };

  const ShotDeformable& item() const { return *item_; }
  const std::vector<Split>& splits() const { return *splits_; }
  std::vector<Triangle> triangles() const;
  std::size_t sample_count() const { return points_.size(); }

  std::vector<Vec3> points(std::size_t sample) const { return with_all_points(points_[sample]); }
  std::vector<Vec3> velocities(std::size_t sample) const { return with_all_points(velocities_[sample]); }
  Status status(std::size_t sample) const { return spool_->read<Status>(statuses_[sample]).front(); }
  std::size_t splits_made(std::size_t sample) const;
  std::vector<bool> presence() const;  // by sample: whether it is within the kill bounds

  // Every sample, unless there is an error to reduce them to.
  std::vector<std::size_t> keys(std::optional<double> error) const;

 private:
  friend class DeformableRecorder;

  std::vector<Vec3> with_all_points(const ArraySpool::Place& place) const;

  const ShotDeformable* item_ = nullptr;
  const std::vector<Split>* splits_ = nullptr;
  ArraySpool* spool_ = nullptr;
  std::vector<ArraySpool::Place> points_, velocities_, statuses_;
};

class DeformableRecorder {
 public:
  DeformableRecorder(const AtomicFile& output, const Shot& shot)
      : shot_(shot), spool_(output), items_(shot.deformables.size()) {}

  void add(const Frame& frame);
  DeformableAnimation animation(std::size_t index);  // into Shot::deformables

 private:
  struct Recorded {
    ArraySpool::Series points, velocities, statuses;
    std::vector<Split> splits;
  };

  const Shot& shot_;
  ArraySpool spool_;
  std::vector<Recorded> items_;
};

}  // namespace kiln
