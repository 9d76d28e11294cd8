#pragma once

#include "core/liquid/liquids.h"

namespace kiln {

class LiquidSibling : public Sibling {
 public:
  LiquidSibling(const SceneDescription& scene, const StoredState& start);

  void describe(Shot& shot) const override;
  void step(const SiblingStep& step, SiblingLog& log) override { liquids_.step(step, log); }
  SiblingSample sample() const override { return liquids_.sample(); }
  void complete(SiblingSample& sample) const override;
  std::string save() const override;
  void restore(std::string_view bytes) override;

  const liquid::Liquids& liquids() const { return liquids_; }

 private:
  const LiquidScene& scene_;
  liquid::Liquids liquids_;
};

}  // namespace kiln
