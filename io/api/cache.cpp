#include "kiln/cache.h"

#include "core/text/text.h"
#include "io/api/boundary.h"
#include "io/cache/cache_reader.h"
#include "io/jobs/export_job.h"

namespace kiln::api {

struct Cache::Impl {
  explicit Impl(const std::filesystem::path& path)
      : file(path), whole_path(std::filesystem::absolute(path)), reader(path) {
    for (const ShotBody& body : reader.shot().bodies) names.push_back(body.name);
  }

  std::filesystem::path file, whole_path;
  CacheReader reader;
  std::vector<std::string> names;
};

Cache::Cache(const std::filesystem::path& file) {
  if (file.empty()) throw InputError("the name of the cache is empty");
  impl_ = guarded([&] { return std::make_unique<Impl>(file); });
}
Cache::Cache(Cache&&) noexcept = default;
Cache& Cache::operator=(Cache&&) noexcept = default;
Cache::~Cache() = default;

const std::vector<std::string>& Cache::names() const { return impl_->names; }
std::int64_t Cache::first_frame() const { return written_frames(impl_->reader.shot().timing).first; }
std::int64_t Cache::last_frame() const { return written_frames(impl_->reader.shot().timing).last; }
double Cache::fps() const { return impl_->reader.shot().timing.fps.per_second(); }

Frame Cache::frame(double number) {
  return guarded([&] {
    const Shot& shot = impl_->reader.shot();
    const std::int64_t samples = shot.timing.samples_per_frame;
    const double place = (number - static_cast<double>(first_frame())) * static_cast<double>(samples);
    const double sample = std::round(place);
    if (!(std::abs(place - sample) < 1e-3 && sample >= 0 &&
          sample < static_cast<double>(impl_->reader.frame_count()))) {
      throw InputError(impl_->file.string() + ": there is no frame " + number_text(number) + "; it has frames " +
                       std::to_string(first_frame()) + " to " + std::to_string(last_frame()) + ", with " +
                       counted(samples, "sample") + " in each");
    }
    const kiln::Frame read = impl_->reader.read(static_cast<std::int64_t>(sample));
    Frame frame{bodies_of(read.bodies), read.when.time, points_of(shot, read)};
    for (const kiln::Event& event : read.events) frame.events.push_back(event_of(event, impl_->names, shot));
    return frame;
  });
}

std::vector<std::string> Cache::export_to(const Paths& outputs, const JobOptions& options) const {
  JobListener listener(options);
  run_guarded(options.threads, [&] { export_cache({impl_->whole_path, output_options(outputs, options)}, listener); });
  return listener.warnings;
}

}  // namespace kiln::api
