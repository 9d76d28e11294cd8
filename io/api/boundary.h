// What every function of the library does at its edge. Inside kiln::api, the engine's own types are kiln::Vec3 and so
// on.
#pragma once

#include <cfenv>

#include "core/base/error.h"
#include "core/frame/shot.h"
#include "io/jobs/inputs.h"
#include "io/jobs/outputs.h"
#include "kiln/scene.h"

namespace kiln::api {

struct Scene::Impl {
  Inputs inputs;
  std::filesystem::path state;
  std::vector<std::string> names;
};

// A host may round differently or flush tiny numbers to zero, as a library built with -ffast-math makes it do.
class StandardArithmetic {
 public:
  StandardArithmetic() {
    std::fegetenv(&hosts_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~StandardArithmetic() { std::fesetenv(&hosts_); }
  StandardArithmetic(const StandardArithmetic&) = delete;
  StandardArithmetic& operator=(const StandardArithmetic&) = delete;

 private:
  std::fenv_t hosts_{};
};

// Does the work with the command's arithmetic, and gives the engine's errors their public types.
template <class Work>
decltype(auto) guarded(const Work& work) {
  const StandardArithmetic arithmetic;
  try {
    return work();
  } catch (const kiln::InputError& error) {
    throw InputError(error.what());
  } catch (const kiln::RunError& error) {
    throw RunError(error.what());
  }
}

// The same on so many threads, where 0 is one for each usable core.
void run_guarded(int threads, const std::function<void()>& work);
int thread_count(int threads);

// Keeps a job's warnings, and passes its progress on.
class JobListener : public Listener {
 public:
  explicit JobListener(const JobOptions& options) : options_(options) {}

  void warning(const std::string& message) override { warnings.push_back(message); }
  void progress(double fraction, const std::function<std::string()>& detail) override;

  std::vector<std::string> warnings;

 private:
  const JobOptions& options_;
};

OutputOptions output_options(const Paths& outputs, const JobOptions& options);

inline Vec3 array_of(const kiln::Vec3& v) { return {v.x, v.y, v.z}; }
inline kiln::Vec3 vector_of(const Vec3& v) { return {v[0], v[1], v[2]}; }

Bodies bodies_of(std::span<const BodySample> samples);
Points points_of(const Shot& shot, const kiln::Frame& frame);
std::string warning_text(const Warning& warning);

// The names of the bodies are by index, and `shot` has those of the joints and deformables.
Event event_of(const kiln::Event& event, const std::vector<std::string>& bodies, const Shot& shot);

}  // namespace kiln::api
