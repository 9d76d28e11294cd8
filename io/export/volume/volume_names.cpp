#include "io/export/volume/volume_names.h"

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

std::string zero_padded(std::int64_t number, std::size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width - std::min(width, digits.size()), '0') + digits;
}

// `sample` counts from frame 0.
std::string frame_in_name(std::int64_t sample, std::int64_t samples_per_frame, std::size_t width) {
  std::string text = (sample < 0 ? "-" : "") + zero_padded(std::abs(sample) / samples_per_frame, width);
  std::int64_t rest = std::abs(sample) % samples_per_frame;
  if (rest == 0) return text;
  text += '.';
  for (std::size_t places = std::to_string(samples_per_frame).size() + 1; places > 0; --places) {
    text += std::to_string(rest * 10 / samples_per_frame);
    rest = rest * 10 % samples_per_frame;
  }
  return text;
}

}  // namespace

bool is_volume(const std::filesystem::path& output) { return lower_extension(output) == ".vdb"; }

bool is_volume_sequence(const std::filesystem::path& output) {
  return is_volume(output) && output.filename().string().find('#') != std::string::npos;
}

std::vector<std::filesystem::path> volume_paths(const std::filesystem::path& output, const Timing& timing) {
  const std::int64_t count = sample_count(timing);
  if (!is_volume_sequence(output)) {
    if (count == 1) return {output};
    throw InputError(output.string() + " can hold one frame, and there are " + std::to_string(count) +
                     " to write; name a sequence, as in " + output.stem().string() +
                     ".####.vdb, or choose one frame with --frames");
  }
  const std::string name = output.filename().string();
  const std::size_t start = name.find('#'), end = name.find_first_not_of('#', start);
  if (name.find('#', end) != std::string::npos)
    throw InputError(output.string() + " has more than one run of #; keep one, for the frame's number");
  const std::int64_t first = written_frames(timing).first * timing.samples_per_frame;
  std::vector<std::filesystem::path> paths;
  for (std::int64_t sample = first; sample < first + count; ++sample) {
    const std::string number = frame_in_name(sample, timing.samples_per_frame, end - start);
    paths.push_back(output.parent_path() / std::string(name).replace(start, end - start, number));
  }
  return paths;
}

}  // namespace kiln
