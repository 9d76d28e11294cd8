#include "io/jobs/direct/takes.h"

#include <list>
#include <map>

#include "core/geometry/shape_extent.h"
#include "core/run/direct/replay.h"
#include "core/scene/find_body.h"
#include "io/cache/cache_reader.h"
#include "io/jobs/golden/comparison.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

// A cache, and how the scene uses it.
struct ReplaySource {
  explicit ReplaySource(const WantedReplay& first) : place(first.place), path(first.cache), cache(path) {}

  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError(place + ": " + path.string() + " " + problem);
  }

  std::string place;
  std::filesystem::path path;
  CacheReader cache;
  std::vector<BodyId> in_cache, in_scene;  // each one's twin, or kNone
};

void pair_bodies(const SceneDescription& scene, ReplaySource& source) {
  const Shot& shot = source.cache.shot();
  if (shot.unit != scene.unit || shot.up != scene.up) {
    source.refuse("is in " + word_for(shot.unit) + " with " + word_for(shot.up) + " up, and the scene in " +
                  word_for(scene.unit) + " with " + word_for(scene.up) + " up; bake it again from this scene");
  }
  source.in_cache.assign(scene.bodies.size(), kNone);
  for (const ShotBody& body : shot.bodies) {
    const BodyId id = find_body(scene, body.name);
    if (id != kNone) source.in_cache[id] = source.in_scene.size();
    source.in_scene.push_back(id);
  }
}

// By how far they reach, since a cache holds a shape in another form than a scene does.
bool are_alike(const Shape& a, const Shape& b) {
  constexpr double kSame = 1e-5;  // of the size
  const double size = length(bounds_of(a).size());
  if (!std::isfinite(size)) return true;  // a plane
  for (const double x : {-1.0, 0.0, 0.9}) {
    for (const double y : {-1.1, 0.0, 1.2}) {
      for (const double z : {-0.8, 0.01, 1.3}) {
        const Vec3 way = normalized(Vec3{x, y, z});
        if (std::abs(dot(farthest_point(a, way) - farthest_point(b, way), way)) > kSame * size) return false;
      }
    }
  }
  return true;
}

std::string some_bodies(const SceneDescription& scene, const std::vector<BodyId>& bodies) {
  std::vector<std::string> names;
  names.reserve(bodies.size());
  for (const BodyId id : bodies) names.push_back(scene.bodies[id].name);
  return some_names(names);
}

void check_bodies(const SceneDescription& scene, const ReplaySource& source, const std::vector<ReplayedBody>& tracks) {
  const Shot& shot = source.cache.shot();
  std::vector<BodyId> missing, changed;
  std::map<std::pair<std::uint32_t, std::uint32_t>, bool> alike;
  for (const ReplayedBody& track : tracks) {
    const BodyId twin = source.in_cache[track.body];
    if (twin == kNone) {
      missing.push_back(track.body);
      continue;
    }
    const std::pair shapes(scene.bodies[track.body].shape, shot.bodies[twin].shape);
    if (!alike.contains(shapes)) alike[shapes] = are_alike(scene.shapes[shapes.first], shot.shapes[shapes.second]);
    if (!alike[shapes]) changed.push_back(track.body);
  }
  const std::string remedy = "; bake it again from this scene, or leave that out of the replay's bodies";
  if (!missing.empty()) source.refuse("lacks " + some_bodies(scene, missing) + remedy);
  if (!changed.empty()) source.refuse("has another shape than the scene for " + some_bodies(scene, changed) + remedy);
}

// Outside its samples a body holds its pose, which is right only for one that sleeps or is absent.
void check_span(const SceneDescription& scene, const ReplaySource& source, const Take& take) {
  constexpr double kSameTime = 1e-9;
  const double first = sample_time(scene.timing, 0).simulation_time;
  const double last = sample_time(scene.timing, sample_count(scene.timing) - 1).simulation_time;
  std::vector<BodyId> early, late;
  for (const ReplayedBody& track : take.tracks) {
    const BodySample& end = track.changes.back().body;
    if (std::min(first, track.until) < take.times.front() - kSameTime) early.push_back(track.body);
    if (std::min(last, track.until) > take.times.back() + kSameTime && end.present && !end.asleep)
      late.push_back(track.body);
  }
  if (!early.empty()) {
    source.refuse("begins at " + rounded_text(take.times.front(), 6) + " s, too late for " + some_bodies(scene, early) +
                  "; bake it from the shot's first frame");
  }
  if (!late.empty()) {
    source.refuse("ends at " + rounded_text(take.times.back(), 6) + " s, before the shot does, and with " +
                  some_bodies(scene, late) + R"( still moving; bake it for longer, or give "until")");
  }
}

Take read_take(ReplaySource& source, std::vector<ReplayedBody> tracks) {
  Take take{{}, std::move(tracks)};
  for (ReplayedBody& track : take.tracks) track.as_baked = source.cache.shot().bodies[source.in_cache[track.body]];
  for (std::uint32_t sample = 0; sample < source.cache.frame_count(); ++sample) {
    const Frame frame = source.cache.read(sample);
    take.times.push_back(frame.when.simulation_time);
    for (ReplayedBody& track : take.tracks) {
      const BodySample& body = frame.bodies[source.in_cache[track.body]];
      if (sample == 0 || body != track.changes.back().body) track.changes.push_back({sample, body});
    }
    for (Event event : frame.events) {
      if (event.deformable_a != kNone || event.deformable_b != kNone) continue;
      const bool has_other = event.b != kNone;
      event.a = source.in_scene[event.a];
      if (has_other) event.b = source.in_scene[event.b];
      event.joint = kNone;
      if (event.a != kNone && (!has_other || event.b != kNone)) take.events.push_back(event);
    }
  }
  return take;
}

ReplaySource& source_of(const WantedReplay& wanted, const SceneDescription& scene, std::list<ReplaySource>& sources) {
  for (ReplaySource& source : sources) {
    if (file_identity(source.path) == file_identity(wanted.cache)) return source;
  }
  try {
    sources.emplace_back(wanted);
  } catch (const InputError& error) {
    throw InputError(wanted.place + ": " + error.what());
  }
  pair_bodies(scene, sources.back());
  return sources.back();
}

}  // namespace

void load_takes(Inputs& inputs) {
  SceneDescription& scene = inputs.scene;
  std::list<ReplaySource> sources;
  std::map<BodyId, std::pair<const ReplaySource*, double>> chosen;  // with its `until`
  for (const WantedReplay& wanted : inputs.replays) {
    const ReplaySource& source = source_of(wanted, scene, sources);
    bool has_any = false;
    for (const BodyId id : wanted.bodies.value_or(source.in_scene)) {
      if (id == kNone || scene.bodies[id].type == BodyType::kStatic) continue;
      has_any = true;
      const BodyDescription& body = scene.bodies[id];
      chosen[id] = {&source, std::max(wanted.until, body.type == BodyType::kDynamic ? 0 : body.release_time)};
    }
    if (!has_any)
      throw InputError(wanted.place + ": this replays no body that can move; name one that is in " + wanted.cache);
  }
  std::erase_if(chosen, [](const auto& entry) { return entry.second.second == 0; });

  for (ReplaySource& source : sources) {
    std::vector<ReplayedBody> tracks;
    for (const auto& [id, use] : chosen) {
      if (use.first == &source) tracks.push_back({id, use.second});
    }
    check_bodies(scene, source, tracks);
    Take take = read_take(source, std::move(tracks));
    check_span(scene, source, take);
    follow_take(take, scene, inputs.start);
    inputs.direction.takes.push_back(std::move(take));
    inputs.files.push_back(source.path);
  }
  for (Target& target : inputs.direction.targets) {
    if (!chosen.contains(target.body)) continue;
    const auto& [source, until] = chosen[target.body];
    if (until >= target.time) {
      source->refuse("is replayed for " + in_quotes(scene.bodies[target.body].name) +
                     R"(, which also has a target; add an entry for that body with an earlier "until")");
    }
    target.may_change_start = false;
  }
}

}  // namespace kiln
