#include "io/state/contact_lines.h"

#include <map>

#include "core/rigid/stored_poses.h"

namespace kiln {
namespace {

// Of an anchor's length, or of a pair's load. It is well within what a bake takes for a body in balance.
constexpr double kUnchanged = 1e-4;

std::uint32_t read_part(const JsonValue& contact, std::string_view key) {
  const auto part = contact.find(key);
  return part ? static_cast<std::uint32_t>(part->integer(0, kNone)) : 0;
}

JsonLine line_of(const NamedContact& contact) {
  JsonLine line;
  line.text("a", contact.a).text("b", contact.b);
  if (contact.part_a != 0) line.number("part_a", contact.part_a);
  if (contact.part_b != 0) line.number("part_b", contact.part_b);
  return line.vec3("anchor", contact.anchor).vec3("force", contact.force);
}

bool are_alike(std::span<const NamedContact> old, std::span<const NamedContact> now) {
  double load = 0;
  for (const NamedContact& contact : now) load += length(contact.force);
  return std::ranges::equal(old, now, [&](const NamedContact& x, const NamedContact& y) {
    return x.a == y.a && x.part_a == y.part_a && x.part_b == y.part_b &&
           length(x.anchor - y.anchor) <= kUnchanged * length(y.anchor) &&
           length(x.force - y.force) <= kUnchanged * load;
  });
}

}  // namespace

NamedContact read_contact(const JsonValue& line) {
  constexpr Range kForceRange{-1e60, 1e60};
  line.allow_keys({"a", "b", "part_a", "part_b", "anchor", "force"});
  return {line.at("a").text(),       line.at("b").text(),      read_part(line, "part_a"),
          read_part(line, "part_b"), line.at("anchor").vec3(), line.at("force").vec3(kForceRange)};
}

std::vector<NamedContact> contacts_in(const JsonValue& root) {
  std::vector<NamedContact> contacts;
  if (const auto list = root.find("contacts"))
    std::ranges::transform(list->items(), std::back_inserter(contacts), read_contact);
  return contacts;
}

std::vector<JsonLine> contact_lines(const StoredState& state, const SceneDescription& scene,
                                    std::span<const NamedContact> earlier) {
  std::map<std::pair<std::string, std::string>, std::vector<NamedContact>> old_pairs;
  for (const NamedContact& contact : earlier) old_pairs[std::minmax(contact.a, contact.b)].push_back(contact);
  std::vector<BodyInertia> inertias;
  const auto named = [&](std::span<const StoredContact> pair, bool is_reversed) {
    if (is_reversed && inertias.empty()) inertias = body_inertias(scene);
    std::vector<NamedContact> contacts;
    for (const StoredContact& given : pair) {
      const auto [a, b, part_a, part_b, anchor, force] = is_reversed ? reversed(given, scene, inertias, state) : given;
      contacts.push_back({scene.bodies[a].name, scene.bodies[b].name, part_a, part_b, anchor, force});
    }
    return contacts;
  };

  std::vector<JsonLine> lines;
  for (auto first = state.contacts.begin(); first != state.contacts.end();) {
    const auto is_other = [&](const StoredContact& contact) { return contact.a != first->a || contact.b != first->b; };
    const std::span pair(first, std::find_if(first, state.contacts.end(), is_other));
    const BodyDescription &a = scene.bodies[first->a], &b = scene.bodies[first->b];
    const std::vector<NamedContact>& old = old_pairs[std::minmax(a.name, b.name)];
    const bool is_kept = !old.empty() && are_alike(old, named(pair, old[0].a != a.name));
    const std::vector<NamedContact> chosen = is_kept ? old : named(pair, a.type != BodyType::kDynamic);
    std::ranges::transform(chosen, std::back_inserter(lines), line_of);
    first += std::ssize(pair);
  }
  return lines;
}

}  // namespace kiln
