// The moving bodies of a shot as one PointInstancer.
#pragma once

#include <deque>

#include "io/export/usd/usd_stage.h"

namespace kiln {

class PointInstancer {
 public:
  // With `skip_repeats`, samples are left out while no body moves.
  PointInstancer(const AtomicFile& output, const Shot& shot, ShownGeometry geometry, bool skip_repeats);

  void add(const Frame& frame, const ShotExtent& extent);
  void write(UsdStage& stage);

 private:
  // One attribute's value in each sample. The layer holds an attribute's samples together, so they wait on disk.
  struct Column {
    Column(const AtomicFile& output, std::string name) : attribute(std::move(name)), texts(output) {}

    std::string attribute;
    ScratchFile texts;
    std::vector<std::size_t> sizes;
  };

  std::vector<std::pair<const char*, std::string>> values_in(const Frame& frame, const ShotExtent& extent) const;
  void write_samples(UsdStage& stage, Column& column) const;
  void write_prototypes(UsdStage& stage) const;

  const AtomicFile& output_;
  const Shot& shot_;
  bool skip_repeats_;
  std::vector<BodyId> bodies_;
  std::vector<BodyId> prototypes_;  // the first body of each
  std::vector<std::size_t> prototype_indices_;
  std::deque<Column> columns_;
  std::vector<bool> repeats_;  // whether a sample is in every way like the one before
  std::vector<std::pair<const char*, std::string>> latest_;
};

}  // namespace kiln
