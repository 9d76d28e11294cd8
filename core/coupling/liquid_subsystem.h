#pragma once

#include "core/liquid/liquids.h"

namespace kiln {

class LiquidSubsystem : public Subsystem {
 public:
  LiquidSubsystem(const SceneDescription& scene, const StoredState& start);

  void describe(Shot& shot) const override;
  void step(const SubsystemStep& step, SubsystemLog& log) override { liquids_.step(step, log); }
  SubsystemSample sample() const override { return liquids_.sample(); }
  void complete(SubsystemSample& sample) const override;
  void make_room() override { liquids_.make_room(); }
  bool is_awake() const override { return !liquids_.state().particles.empty(); }
  void store(StoredState& state) const override;
  std::string save() const override;
  void restore(std::string_view bytes) override;

  const liquid::Liquids& liquids() const { return liquids_; }

 private:
  const LiquidScene& scene_;
  liquid::Liquids liquids_;
};

}  // namespace kiln
