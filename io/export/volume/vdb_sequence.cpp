#include "io/export/volume/vdb_sequence.h"

#include "core/base/error.h"
#include "io/export/scratch_file.h"
#include "io/export/volume/vdb_file.h"
#include "io/export/volume/volume_names.h"
#include "io/platform/interruption.h"

namespace kiln {
namespace {

// A sequence waits in scratch space until the bake is over, so one that fails or is stopped leaves an earlier one
// whole.
class VdbSink : public FrameSink {
 public:
  VdbSink(AtomicFile& file, const ExportOptions& options)
      : file_(file), outputs_(options.outputs), is_sequence_(is_volume_sequence(file.path())), encoder_(file.path()) {}

  void begin(const Shot& shot) override {
    if (!shot.has_air) {
      throw InputError(file_.path().string() +
                       " can hold only air, and this shot has none; bake a scene with particles of the type smoke, "
                       "fire or dust, or leave this output out");
    }
    shot_ = &shot;
    paths_ = volume_paths(file_.path(), shot.timing);
    if (!is_sequence_) return;
    for (const std::filesystem::path& path : paths_) check_can_be_written(path);
    scratch_.emplace(file_);
  }

  void add(const Frame& frame) override {
    const std::string bytes = encoder_.file_of(*shot_, frame);
    if (!scratch_) return file_.write(bytes);
    scratch_->append(bytes);
    ends_.push_back(scratch_->size());
  }

  void finish() override {
    if (!scratch_) return;
    const DeferredInterruption until_all_are_in_place;
    std::string bytes;
    for (std::size_t sample = 0; sample + 1 < ends_.size(); ++sample) {
      bytes.resize(ends_[sample + 1] - ends_[sample]);
      scratch_->read(ends_[sample], bytes.data(), bytes.size());
      AtomicFile file(paths_[sample]);
      file.write(bytes);
      sample + 2 < ends_.size() ? file.commit_before(file_) : file.commit();
    }
    scratch_.reset();
    file_.discard();
  }

 private:
  // A clash, a folder or a file that is read-only is told before any work is done.
  void check_can_be_written(const std::filesystem::path& path) const {
    if (outputs_ != nullptr) outputs_->check_unclaimed(path);
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored) || std::filesystem::is_other(path, ignored)) return;
    const AtomicFile trial(path, AbandonedParts::kLeave);
  }

  AtomicFile& file_;
  const OutputFiles* outputs_;
  bool is_sequence_;
  VdbEncoder encoder_;
  const Shot* shot_ = nullptr;
  std::vector<std::filesystem::path> paths_;
  std::optional<ScratchFile> scratch_;
  std::vector<std::uint64_t> ends_{0};  // of each file in there
};

}  // namespace

std::unique_ptr<FrameSink> make_vdb_sink(AtomicFile& file, const ExportOptions& options) {
  if (options.loop) {
    throw InputError("--loop cannot blend the air of " + file.path().string() +
                     "; write it without --loop, or loop the particles in another format");
  }
  return std::make_unique<VdbSink>(file, options);
}

}  // namespace kiln
