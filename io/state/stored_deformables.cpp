#include "io/state/stored_deformables.h"

#include "core/build/deformables/facts.h"
#include "core/text/text.h"
#include "io/state/deformable_digest.h"
#include "io/state/deformable_entry.h"
#include "io/state/neighbourhoods.h"

namespace kiln {
namespace {

constexpr std::size_t kShownDigits = 10;

std::string placed_text(const DeformableDescription& item) { return placing_digest(item).substr(0, kShownDigits); }

bool differs(const JsonValue& entry, std::string_view key, const std::string& digest) {
  return entry.has(key) && entry.at(key).text() != digest.substr(0, kShownDigits);
}

bool may_come_from_a_file(const DeformableDescription& item) {
  const auto* rope = std::get_if<Rope>(&item.form);
  return rope != nullptr ? rope->strand_starts.size() > 2 : item.render != nullptr;  // hair grows on a mesh
}

}  // namespace

std::vector<JsonLine> deformable_lines(const StoredState& state, const SceneDescription& scene) {
  if (state.deformables.empty()) return {};
  const Neighbourhoods neighbourhoods(scene, state);
  std::vector<JsonLine> lines;
  for (const StoredDeformable& stored : state.deformables) {
    const DeformableDescription& item = scene.deformables->items[stored.item];
    JsonLine& line = lines.emplace_back();
    line.text("name", item.name).boolean("asleep", stored.asleep).text("placed", placed_text(item));
    line.text("digest", neighbourhoods.digest(stored.item).substr(0, kShownDigits)).number("digest_version", 2);
    add_deformable_lists(stored, line);
  }
  return lines;
}

void read_stored_deformables(const JsonValue& root, const SceneDescription& scene, StateFit fit, StoredState& state,
                             std::vector<std::string>& misfits) {
  const std::span<const DeformableDescription> items = deformables_of(scene);
  const auto list = root.find("deformables");
  if (!list && items.empty()) return;
  std::vector<std::optional<JsonValue>> entries(items.size());
  std::vector<Aabb> vacated;
  for (const JsonValue& entry : list ? list->items() : std::vector<JsonValue>()) {
    entry.allow_keys({"name", "asleep", "placed", "digest", "digest_version", "points", "velocities", "splits",
                      "frames", "plastic_forms"});
    const JsonValue name = entry.at("name");
    const auto item = std::ranges::lower_bound(items, name.text(), {}, &DeformableDescription::name);
    const bool is_gone = item == items.end() || item->name != name.text();
    const bool is_misplaced = !is_gone && differs(entry, "placed", placed_text(*item));
    // Release 0.1.0 read mesh files in single precision, so its digest of a deformable that was made from one differs
    // even if the scene has not changed. The points still serve, and the check of their neighbourhood wakes them.
    const bool is_excused = is_misplaced && fit == StateFit::kExact && !entry.has("digest_version") &&
                            entry.has("digest") && may_come_from_a_file(*item);
    if (is_gone || (is_misplaced && !is_excused)) {
      if (!is_gone && fit == StateFit::kExact) {
        name.fail("the scene has moved " + in_quotes(name.text()) +
                  " or changed its points since this state was stored; settle this scene again");
      }
      misfits.push_back(name.where() + ": " + in_quotes(name.text()) +
                        " is not in the scene, so what touched it starts awake");
      vacated.push_back(bounds_of(read_stored_points(entry)));
      continue;
    }
    const auto index = static_cast<std::uint32_t>(item - items.begin());
    if (entries[index]) name.fail(in_quotes(name.text()) + " is listed twice; keep only one");
    entries[index] = entry;
    state.deformables.push_back(read_deformable_entry(entry, *item));
    state.deformables.back().item = index;
  }
  std::ranges::sort(state.deformables, {}, &StoredDeformable::item);

  const Neighbourhoods neighbourhoods(scene, state);
  for (const Aabb& box : vacated) neighbourhoods.wake_bodies_near(box, state);
  for (StoredDeformable& stored : state.deformables) {
    const JsonValue& entry = *entries[stored.item];
    const bool is_vouched_for = entry.has("digest") || fit == StateFit::kExact;
    if (is_vouched_for && !differs(entry, "digest", neighbourhoods.digest(stored.item))) continue;
    if (stored.asleep) {
      misfits.push_back(entry.where() + ": " + in_quotes(items[stored.item].name) +
                        " or something near it has changed since this state was stored, so it starts awake");
    }
    stored.asleep = false;
    neighbourhoods.wake_bodies_near(bounds_of(stored.points), state);
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (entries[i]) continue;
    misfits.push_back(list.value_or(root).where() + ": " + in_quotes(items[i].name) +
                      " is not in the state, and starts where the scene puts it");
  }
}

}  // namespace kiln
