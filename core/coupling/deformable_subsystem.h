#pragma once

#include "core/deformable/deformable_set.h"

namespace kiln {

class DeformableSubsystem : public Subsystem {
 public:
  DeformableSubsystem(const SceneDescription& scene, const StoredState& start);

  void describe(Shot& shot) const override;
  void step(const SubsystemStep& step, SubsystemLog& log) override { set_.step(step, log); }
  SubsystemSample sample() const override { return set_.sample(); }
  bool is_awake() const override;
  void store(StoredState& state) const override;
  std::string save() const override;
  void restore(std::string_view bytes) override;

  const std::deque<Deformable>& deformables() const { return set_.deformables; }

 private:
  DeformableSet set_;
};

}  // namespace kiln
