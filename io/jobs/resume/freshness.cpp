#include "io/jobs/resume/freshness.h"

#include "core/text/text.h"
#include "io/cache/cache_reader.h"
#include "io/export/volume/volume_names.h"
#include "io/json/json_document.h"
#include "io/json/json_text.h"
#include "io/platform/bytes.h"
#include "io/platform/digest.h"
#include "io/platform/input_file.h"
#include "io/scene/fingerprint.h"

namespace kiln {
namespace {

// Ends the recipe of a bake that missed an outcome, so that --if-stale never skips it.
constexpr const char* kMissedMark = " missed";

constexpr int kStampVersion = 1;

// Those that an output stands for.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& output, const Timing& timing) {
  return is_volume_sequence(output) ? volume_paths(output, timing) : std::vector{output};
}

std::string hash_of_output(const std::filesystem::path& output, const Timing& timing) {
  Digest digest;
  std::string piece(std::size_t{1} << 18, '\0');
  for (const std::filesystem::path& path : files_of(output, timing)) {
    std::ifstream stream = open_input(path);
    while (stream.read(piece.data(), std::ssize(piece)).gcount() > 0) {
      digest.add(std::string_view(piece).substr(0, stream.gcount()));
    }
  }
  return digest.text();
}

std::filesystem::path stamp_path_of(const std::filesystem::path& output) {
  return output.parent_path() / ("." + output.filename().string() + ".stamp");
}

void write_stamp(const std::filesystem::path& output, const std::string& recipe, const Timing& timing) {
  const JsonLine stamp = JsonLine()
                             .number("kiln_stamp", kStampVersion)
                             .text("recipe", recipe)
                             .text("output", hash_of_output(output, timing));
  replace_file(stamp_path_of(output), stamp.str() + "\n");
}

// This and the next say why an output must be made again, or nothing if it need not be.
std::string staleness_by_stamp(const std::filesystem::path& output, const std::string& recipe, const Timing& timing) {
  try {
    const JsonDocument document(stamp_path_of(output));
    const JsonValue stamp = document.root();
    if (stamp.at("kiln_stamp").number() != kStampVersion) return "its stamp is in another format";
    if (stamp.at("recipe").text() != recipe) return "the scene, the options or kiln's version changed";
    return stamp.at("output").text() == hash_of_output(output, timing) ? "" : "it changed after it was baked";
  } catch (const InputError&) {
    return "it has no stamp from an earlier --if-stale";
  }
}

std::string staleness_of_cache(const std::filesystem::path& cache, const Fingerprint& fingerprint,
                               const Timing& timing) {
  try {
    const Shot shot = CacheReader(cache).shot();
    if (shot.fingerprint != fingerprint) return changes_text(shot.fingerprint, fingerprint);
    if (shot.timing != timing) return "the duration or the range of frames changed";
    return CacheReader(cache, OnDamage::kKeepSamples).salvaged_damage().empty() ? "" : "it is damaged";
  } catch (const InputError&) {
    return "it is damaged, or not a cache";
  }
}

}  // namespace

std::string Freshness::recipe_of(const std::filesystem::path& output) const {
  Digest digest;
  const auto add = [&](const auto&... parts) { (digest.add(in_quotes(parts)), ...); };
  const Timing& timing = inputs_.scene.timing;
  const FrameRange frames = written_frames(timing);
  add(inputs_.fingerprint.inputs, inputs_.fingerprint.settings, inputs_.fingerprint.solver);
  add(KILN_VERSION);  // another release may export the same frames differently
  add(number_text(timing.duration), std::to_string(frames.first), std::to_string(frames.last));
  for (const WantedOutcome& outcome : inputs_.outcomes) {
    const auto& [box, centre, radius] = outcome.region;
    add(outcome.claim, bytes_of(box.low), bytes_of(box.high), bytes_of(centre), bytes_of(radius));
  }
  if (std::ranges::count(options_.files, output) > 0) {
    add("frames");
    if (options_.forces) add("forces");
    for (const auto& [name, value] : options_.settings) add(name, value);
    const auto volume = std::ranges::find_if(options_.files, is_volume);
    if (volume != options_.files.end() && lower_extension(output).starts_with(".usd")) {
      const auto in_full = [](const std::filesystem::path& path) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
      };
      add("refers to", in_full(*volume).lexically_relative(in_full(output)).string());
    }
  } else {
    add(options_.events == output ? "events" : options_.joint_loads == output ? "joint loads" : "report");
  }
  return digest.text();
}

void Freshness::add(const std::filesystem::path& output) {
  // A cache says what it was made from, but only a stamp says that the outcomes were met, how it loops, or
  // that it has forces.
  const bool needs_no_stamp =
      lower_extension(output) == ".kiln" && inputs_.outcomes.empty() && !options_.loops() && !options_.forces;
  std::error_code ignored;
  outputs_.push_back({output, needs_no_stamp ? "" : recipe_of(output), std::filesystem::is_other(output, ignored)});
}

std::string Freshness::staleness_of(const Output& output) const {
  std::error_code ignored;
  if (output.is_direct) return "it is a pipe or a device";
  const Timing& timing = inputs_.scene.timing;
  for (const std::filesystem::path& file : files_of(output.path, timing)) {
    if (!std::filesystem::exists(file, ignored))
      return (file == output.path ? "it" : file.string()) + " does not exist";
  }
  return output.recipe.empty() ? staleness_of_cache(output.path, inputs_.fingerprint, timing)
                               : staleness_by_stamp(output.path, output.recipe, timing);
}

bool Freshness::is_of_a_miss(const Output& output) const {
  return !output.is_direct && !inputs_.outcomes.empty() &&
         staleness_by_stamp(output.path, output.recipe + kMissedMark, inputs_.scene.timing).empty();
}

bool Freshness::all_are_current() const {
  return std::ranges::all_of(
      outputs_, [&](const Output& output) { return staleness_of(output).empty() || is_of_a_miss(output); });
}

std::string Freshness::staleness() const {
  for (const Output& output : outputs_) {
    const std::string reason = staleness_of(output);
    if (reason.empty()) continue;
    return output.path.string() + " is stale: " + (is_of_a_miss(output) ? "its bake missed an outcome" : reason);
  }
  return {};
}

void Freshness::stamp(bool met_outcomes) const {
  for (const Output& output : outputs_) {
    if (output.recipe.empty() || output.is_direct) continue;
    write_stamp(output.path, output.recipe + (met_outcomes ? "" : kMissedMark), inputs_.scene.timing);
  }
}

}  // namespace kiln
