#include "cli/commands.h"
#include "cli/console.h"
#include "cli/mesh_info.h"
#include "cli/summary.h"
#include "core/scene/keywords.h"
#include "core/text/text.h"
#include "io/cache/cache_reader.h"
#include "io/jobs/resume/checkpoint_file.h"
#include "io/json/json_document.h"
#include "io/mesh/read_mesh_file.h"
#include "io/platform/input_file.h"
#include "io/state/state_file.h"

namespace kiln::cli {
namespace {

std::string timing_rows(const Timing& timing) {
  const FrameRange frames = written_frames(timing);
  std::string text = row("frames", std::to_string(frames.last - frames.first + 1) + " (" +
                                       std::to_string(frames.first) + " to " + std::to_string(frames.last) + ")");
  text += row("fps", fps_text(timing.fps)) + row("duration", number_text(timing.duration) + " s");
  if (timing.samples_per_frame != 1) text += row("samples a frame", std::to_string(timing.samples_per_frame));
  if (timing.pre_roll != 0) text += row("pre-roll", number_text(timing.pre_roll) + " s");
  if (timing.time_scale != 1) text += row("time scale", number_text(timing.time_scale));
  return text;
}

std::string fingerprint_rows(const Fingerprint& fingerprint) {
  if (fingerprint.inputs.empty()) return {};
  return row("made from", "inputs " + in_quotes(fingerprint.inputs) + ", settings " + in_quotes(fingerprint.settings) +
                              ", solver " + in_quotes(fingerprint.solver));
}

struct AirTally {
  std::size_t most_cells = 0;
  double finest = 0, coarsest = 0;  // sizes of cells

  void add(const AirSample& air) {
    most_cells = std::max(most_cells, air.tiles.size() * kTileCells);
    if (finest == 0) finest = air.cell_size;
    coarsest = std::max(coarsest, air.cell_size);
  }
};

std::string air_row(const AirTally& air, LengthUnit unit, JsonLine& json) {
  json.object("air", JsonLine()
                         .number("most_cells", air.most_cells)
                         .number("cell_size", air.finest)
                         .number("largest_cell_size", air.coarsest));
  return row("air", "at most " + counted(static_cast<std::int64_t>(air.most_cells), "cell") + ", " +
                        length_text(air.finest, unit) +
                        (air.coarsest > air.finest ? " to " + length_text(air.coarsest, unit) : "") + " wide");
}

// Reading every frame also tests every checksum.
std::string frame_rows(CacheReader& cache, JsonLine& json) {
  std::size_t events = 0, warnings = 0;
  std::int64_t broken = 0;
  double deepest_overlap = 0;
  std::uint32_t awake = 0;
  ObjectTally tally;
  AirTally air;
  for (std::int64_t sample = 0; sample < cache.frame_count(); ++sample) {
    const Frame frame = cache.read(sample);
    tally.add(frame, cache.shot());
    air.add(frame.air);
    events += frame.events.size();
    warnings += frame.warnings.size();
    deepest_overlap = std::max(deepest_overlap, frame.metrics.deepest_overlap);
    broken = std::ranges::count_if(frame.joints, &JointLoad::broken);
    awake = frame.metrics.awake_bodies;
  }
  const std::size_t joints = cache.shot().joints.size();
  json.number("deformables", tally.deformables.size()).number("particles", tally.particles.size());
  json.number("joints", joints).number("broken_joints", broken).number("deepest_overlap", deepest_overlap);
  json.number("awake_at_end", awake).number("events", events).number("warnings", warnings);
  std::string objects;
  for (const auto& [kind, text] : tally_rows(tally)) objects += row(kind, text);
  if (cache.shot().has_air) objects += air_row(air, cache.shot().unit, json);
  return objects +
         (joints == 0 ? ""
                      : row("joints", std::to_string(joints) + ", " + std::to_string(broken) + " broken at the end")) +
         row("deepest overlap", length_text(deepest_overlap, cache.shot().unit)) +
         row("awake at the end", awake_text(awake, !tally.deformables.empty())) +
         row("events", std::to_string(events)) + row("warnings", std::to_string(warnings)) +
         row("checksums", "all match");
}

void add_fingerprint(const Fingerprint& fingerprint, JsonLine& json) {
  if (fingerprint.inputs.empty()) return;
  json.object("fingerprint", JsonLine()
                                 .text("inputs", fingerprint.inputs)
                                 .text("settings", fingerprint.settings)
                                 .text("solver", fingerprint.solver));
}

void add_shot(const Shot& shot, JsonLine& json) {
  const Timing& timing = shot.timing;
  const FrameRange frames = written_frames(timing);
  json.text("units", word_for(shot.unit)).text("up", word_for(shot.up));
  json.number("first_frame", frames.first).number("last_frame", frames.last).number("fps", timing.fps.per_second());
  json.number("duration", timing.duration).number("samples_per_frame", timing.samples_per_frame);
  json.number("pre_roll", timing.pre_roll).number("time_scale", timing.time_scale);
  json.text("quality", word_for(shot.quality)).text("integrator", word_for(shot.integrator));
  json.number("step_rate", shot.step_rate).number("bodies", shot.bodies.size());
  add_fingerprint(shot.fingerprint, json);
}

FileDescription describe_cache(const std::string& file) {
  CacheReader cache(file);
  const Shot& shot = cache.shot();
  FileDescription about("cache");
  about.json.number("format", kCacheVersion)
      .number("bytes", cache.file_size())
      .text("kiln_version", cache.kiln_version());
  add_shot(shot, about.json);
  about.text = file + ": a cache in format " + std::to_string(kCacheVersion) + ", " + size_text(cache.file_size()) +
               "\n" + row("kiln version", in_quotes(cache.kiln_version())) + timing_rows(shot.timing) +
               row("units", word_for(shot.unit)) + row("up", word_for(shot.up)) +
               row("contents", bodies_text(shot.bodies) + ", " + counted(std::ssize(shot.shapes), "shape") + ", " +
                                   counted(std::ssize(shot.materials), "material")) +
               row("solver", word_for(shot.quality) + ", " + word_for(shot.integrator) + ", " +
                                 rounded_text(shot.step_rate, 10) + " steps a second") +
               fingerprint_rows(shot.fingerprint) + frame_rows(cache, about.json);
  return about;
}

FileDescription describe_state(const std::string& file) {
  const StateSummary state = summarise_state(JsonDocument(file).root());
  FileDescription about("state");
  auto& [text, json] = about;
  text = file + ": a stored state in format " + std::to_string(kStateVersion) + "\n";
  json.number("format", kStateVersion);
  const auto add_word = [&about](const char* key, const std::string& word) {
    about.text += row(key, word);
    about.json.text(key, word);
  };
  if (state.unit) add_word("units", word_for(*state.unit));
  if (state.up) add_word("up", word_for(*state.up));
  json.number("bodies", state.bodies).number("asleep", state.asleep).number("absent", state.absent);
  json.number("deformables", state.deformables).number("contacts", state.contacts);
  text += row("bodies", std::to_string(state.bodies)) + row("asleep", std::to_string(state.asleep));
  if (state.absent > 0) text += row("out of bounds", std::to_string(state.absent));
  if (state.absent < state.bodies) {
    text += row("pivots", "from " + point_text(state.pivots.low) + " to " + point_text(state.pivots.high));
    json.vec3("min", state.pivots.low).vec3("max", state.pivots.high);
  }
  if (state.deformables > 0) text += row("deformables", std::to_string(state.deformables));
  text += row("contacts", std::to_string(state.contacts));
  return about;
}

FileDescription describe_checkpoint(const std::string& file) {
  const Checkpoint checkpoint = read_checkpoint(file);
  FileDescription about("checkpoint");
  about.json.number("format", kCheckpointFormat.version).boolean("finished", checkpoint.finished);
  about.json.number("first_frame", checkpoint.first_frame).number("samples", checkpoint.samples);
  about.json.number("simulated_seconds", checkpoint.simulated_seconds);
  add_fingerprint(checkpoint.fingerprint, about.json);
  about.text = file + ": a checkpoint in format " + std::to_string(kCheckpointFormat.version) + ", of " +
               (checkpoint.finished ? "a finished" : "an unfinished") + " bake\n" +
               row("frames done",
                   std::to_string(checkpoint.samples) + ", from frame " + std::to_string(checkpoint.first_frame)) +
               row("simulated", rounded_text(checkpoint.simulated_seconds, 6) + " s") +
               row("solver version", in_quotes(checkpoint.fingerprint.solver)) + row("checksums", "all match");
  return about;
}

FileDescription describe_file(const std::string& file) {
  const std::string extension = lower_extension(file);
  if (has_cache_signature(file) || extension == ".kiln") return describe_cache(file);
  if (has_signature(file, kCheckpointFormat) || extension == ".checkpoint") return describe_checkpoint(file);
  if (extension == ".json") return describe_state(file);
  if (is_mesh_file(file)) return describe_mesh(file);
  throw InputError(file + ": this is not a .kiln cache, a checkpoint, a .json state or a mesh");
}

struct InfoArguments {
  std::string file;
  bool as_json = false;
};

void declare_info(Command& command, InfoArguments& arguments) {
  command.add_argument("FILE", "The file to describe", store(arguments.file));
  command.add_flag("--json", "Print JSON, for scripts", arguments.as_json);
}

ExitStatus run_info(const InfoArguments& arguments) {
  const FileDescription about = describe_file(arguments.file);
  print_result(arguments.as_json ? about.json.str() + "\n" : about.text);
  return ExitStatus::kDone;
}

}  // namespace

Command info_command() {
  return make_command("info", "Describe a cache, a checkpoint, a state or a mesh", declare_info, run_info);
}

}  // namespace kiln::cli
