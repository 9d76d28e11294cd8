#include "io/state/stored_liquids.h"

#include "core/text/text.h"
#include "io/scene/scene_hasher.h"
#include "io/state/deformable_entry.h"
#include "io/state/neighbourhoods.h"

namespace kiln {
namespace {

constexpr std::size_t kLiquidDigits = 10;

std::string fills_digest(const LiquidScene& scene, std::uint32_t item) {
  return SceneHasher::hash(scene.spacing, scene.liquids[item].fills).substr(0, kLiquidDigits);
}

Aabb reach_of(const std::vector<Vec3>& points, const SceneDescription& scene) {
  return points.empty() ? Aabb{} : grown(bounds_of(points), scene.liquids ? scene.liquids->spacing : 0);
}

// Of all that decides whether it is at rest.
std::string rest_digest(const StoredLiquid& stored, const SceneDescription& scene, const Neighbourhoods& around) {
  const LiquidDescription& liquid = scene.liquids->liquids[stored.item];
  const std::string near = stored.points.empty() ? "" : around.digest_near(reach_of(stored.points, scene));
  return SceneHasher::hash(liquid.density, liquid.surface_tension, liquid.friction, liquid.cohesion, liquid.groups,
                           liquid.collides_with, scene.gravity, near)
      .substr(0, kLiquidDigits);
}

std::vector<Vec3> vectors_in(const JsonValue& entry, std::string_view key) {
  std::vector<Vec3> vectors;
  const auto list = entry.find(key);
  if (!list) return vectors;
  if (list->size() % 3 != 0 || list->size() > 3 * kMostLiquidParticles) {
    list->fail("each particle takes 3 numbers, for at most " + std::to_string(kMostLiquidParticles) +
               ", but here are " + std::to_string(list->size()) + "; settle this scene again");
  }
  for (std::size_t i = 0; i < list->size(); i += 3)
    vectors.push_back({list->item(i).number(), list->item(i + 1).number(), list->item(i + 2).number()});
  return vectors;
}

StoredLiquid read_liquid_entry(const JsonValue& entry) {
  entry.allow_keys({"name", "asleep", "placed", "digest", "points", "velocities"});
  StoredLiquid stored{kNone, vectors_in(entry, "points"), vectors_in(entry, "velocities"),
                      entry.boolean_or("asleep", false)};
  if (stored.velocities.empty()) return stored;
  if (stored.asleep)
    entry.at("velocities").fail("a liquid that is asleep cannot be moving; remove its velocities or asleep");
  if (stored.velocities.size() != stored.points.size())
    entry.at("velocities").fail("there must be as many velocities as points; settle this scene again");
  return stored;
}

void wake_all_near(const Aabb& box, const Neighbourhoods& around, StoredState& state) {
  if (box == Aabb{}) return;
  around.wake_bodies_near(box, state);
  for (StoredDeformable& stored : state.deformables)
    stored.asleep = stored.asleep && !overlaps(bounds_of(stored.points), box);
}

}  // namespace

std::vector<JsonLine> liquid_lines(const StoredState& state, const SceneDescription& scene) {
  const Neighbourhoods around(scene, state);
  std::vector<JsonLine> lines;
  for (const StoredLiquid& stored : state.liquids) {
    JsonLine& line = lines.emplace_back();
    line.text("name", scene.liquids->liquids[stored.item].name).boolean("asleep", stored.asleep);
    line.text("placed", fills_digest(*scene.liquids, stored.item)).text("digest", rest_digest(stored, scene, around));
    add_vectors("points", stored.points, line);
    add_vectors("velocities", stored.velocities, line);
  }
  return lines;
}

void read_stored_liquids(const JsonValue& root, const SceneDescription& scene, StateFit fit, StoredState& state,
                         std::vector<std::string>& misfits) {
  const auto list = root.find("liquids");
  if (!list) return;
  const Neighbourhoods around(scene, state);
  const std::span<const LiquidDescription> liquids =
      scene.liquids ? scene.liquids->liquids : std::span<const LiquidDescription>();
  bool any_left_out = false;
  for (const JsonValue& entry : list->items()) {
    StoredLiquid stored = read_liquid_entry(entry);
    const JsonValue name = entry.at("name");
    const auto differs = [&](std::string_view key, const std::string& now) {
      return entry.has(key) && entry.at(key).text() != now;
    };
    stored.item = std::ranges::find(liquids, name.text(), &LiquidDescription::name) - liquids.begin();
    const bool is_gone = stored.item == liquids.size();
    if (is_gone || differs("placed", fills_digest(*scene.liquids, stored.item))) {
      if (!is_gone && fit == StateFit::kExact) {
        name.fail("the scene has changed the fills or the spacing of " + in_quotes(name.text()) +
                  " since this state was stored; settle this scene again");
      }
      misfits.push_back(name.where() + ": " + in_quotes(name.text()) +
                        " is not in the scene, so what touched it starts awake");
      wake_all_near(reach_of(stored.points, scene), around, state);
      any_left_out = true;
      continue;
    }
    if (std::ranges::count(state.liquids, stored.item, &StoredLiquid::item) > 0)
      name.fail(in_quotes(name.text()) + " is listed twice; keep only one");
    if (differs("digest", rest_digest(stored, scene, around))) {
      if (std::exchange(stored.asleep, false)) {
        misfits.push_back(entry.where() + ": " + in_quotes(name.text()) +
                          " or something near it has changed since this state was stored, so it starts awake");
      }
      wake_all_near(reach_of(stored.points, scene), around, state);
    }
    state.liquids.push_back(std::move(stored));
  }
  // One may have been resting on another.
  for (StoredLiquid& stored : state.liquids) stored.asleep = stored.asleep && !any_left_out;
  std::ranges::sort(state.liquids, {}, &StoredLiquid::item);
}

}  // namespace kiln
