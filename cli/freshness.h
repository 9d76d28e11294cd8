#pragma once

#include "cli/run.h"

namespace kiln::cli {

// What `bake --if-stale` knows about the outputs of a run, all of which are opened.
class Freshness {
 public:
  Freshness(const Run& run, const OutputFiles& files, const OutputArguments& arguments);

  // Whether each output already is what the bake would write. It logs the answer and the reason.
  bool all_are_fresh() const;

  // The same, with no log, and also if that bake missed an outcome.
  bool all_are_current() const;

  // Once the outputs are in place, records what they were made from.
  void stamp(bool met_outcomes) const;

 private:
  struct Output {
    std::filesystem::path path;
    std::string recipe;  // empty for one that needs no stamp
    bool is_direct = false;
  };

  std::string staleness_of(const Output& output) const;
  bool is_of_a_miss(const Output& output) const;

  const Run& run_;
  std::vector<Output> outputs_;
};

}  // namespace kiln::cli
