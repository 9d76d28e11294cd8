// Reading a `.kiln` cache.
#pragma once

#include "kiln/scene.h"

namespace kiln::api {

struct Frame : Bodies {
  double time = 0;  // s of playback since the shot's first frame
  Points points;
  std::vector<Event> events;  // since the last sample
};

class KILN_PUBLIC Cache {
 public:
  explicit Cache(const std::filesystem::path& file);
  Cache(Cache&&) noexcept;
  Cache& operator=(Cache&&) noexcept;
  ~Cache();

  const std::vector<std::string>& names() const;  // of its bodies
  std::int64_t first_frame() const;
  std::int64_t last_frame() const;
  double fps() const;

  // By the frame's number, which has a fraction for a sub-frame sample. It is fastest in rising order.
  Frame frame(double number);

  // As `kiln export`. Returns its warnings.
  std::vector<std::string> export_to(const Paths& outputs, const JobOptions& options = {}) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace kiln::api
