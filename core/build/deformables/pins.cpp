#include <algorithm>
#include <numeric>

#include "core/build/bodies/motion.h"
#include "core/build/deformables/facts.h"
#include "core/build/deformables/pin_target.h"
#include "core/forces/region.h"

namespace kiln {
namespace {

std::vector<std::uint32_t> points_named(const spec::Names& names, const Draft& draft) {
  std::vector<std::uint32_t> points;
  for (const spec::Name& name : names) {
    const auto place = draft.places.find(lower_case(name.text));
    if (place == draft.places.end()) {
      std::vector<std::string_view> words;
      words.reserve(draft.places.size());
      for (const auto& known : draft.places) words.push_back(known.first);
      name.origin.fail("unknown value " + in_quotes(name.text) + "; " + suggestion(name.text, words));
    }
    points.insert(points.end(), place->second.begin(), place->second.end());
    sort_without_repeats(points);
  }
  return points;
}

std::vector<std::uint32_t> points_numbered(const spec::Field<std::vector<spec::Int>>& numbers, const Draft& draft) {
  if (draft.renumbers_its_mesh) {
    numbers.fail(
        "the points of " + draft.quoted_name() +
        R"( do not have the numbers of its mesh's vertices; choose them by "region", with a centre and a radius)");
  }
  const std::vector<std::uint32_t>* by_vertex = draft.points_by_vertex.get();
  const std::size_t count = by_vertex != nullptr ? by_vertex->size() : draft.item.points.size();
  std::vector<std::uint32_t> points(numbers->begin(), numbers->end());
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points[i] >= count)
      numbers.origin().item(i).fail(draft.quoted_name() + " has only the points 0 to " + std::to_string(count - 1));
    if (by_vertex != nullptr) points[i] = (*by_vertex)[points[i]];
    if (points[i] == kNone) numbers.origin().item(i).fail("no face of the file uses this vertex; remove it");
  }
  std::ranges::sort(points);
  return points;
}

std::vector<std::uint32_t> points_within(const spec::Field<spec::Region>& given, const Draft& draft) {
  Region region = region_of(given);
  const double rounding = 1e-6 * draft.spacing;  // a region that ends on a face takes that face's points
  region.box = grown(region.box, rounding);
  region.radius += rounding;
  const std::vector<Vec3>& start = first_points(draft.item);
  std::vector<std::uint32_t> points;
  Aabb bounds;
  for (std::uint32_t i = 0; i < start.size(); ++i) {
    const Vec3 point = to_local(draft.file.pose, start[i]);
    if (contains(region, point)) points.push_back(i);
    bounds = merged(bounds, point);
  }
  if (points.empty()) {
    draft.context.warn(given.origin(), "this pin holds nothing: the points of " + draft.quoted_name() + " lie from " +
                                           point_text(bounds.low) + " to " + point_text(bounds.high) + ", about " +
                                           rounded_text(draft.spacing) + " apart; move or enlarge the region");
  }
  return points;
}

std::vector<std::uint32_t> pinned_points(const spec::Pin& given, const Draft& draft) {
  forbid_together(given.at, given.points, given.region);
  forbid_together(given.points, given.region);
  if (given.at.given()) return points_named(*given.at, draft);
  if (given.points.given()) return points_numbered(given.points, draft);
  if (given.region.given()) return points_within(given.region, draft);
  if (given.max_distance.given()) return draft.places.at("all");
  given.origin.fail("a pin needs at, points or region, to say what it holds");
}

Pin pin_of(const spec::Pin& given, const Draft& draft) {
  forbid_together(given.keys, given.body, given.bone);
  if (!given.stiffness.given()) forbid("this is for a soft pin; give it a stiffness", given.damping);
  if (!given.max_distance.given()) forbid("this scales max_distance; give that too", given.paint);
  Pin pin{.points = pinned_points(given, draft),
          .keys = keys_of(*given.keys, inverse(draft.file.pose) * draft.pose, draft.context),
          .interpolation = *given.interpolation,
          .clamps = *given.clamp,
          .release_time = draft.context.seconds(given.release_time)};
  for (Key& key : pin.keys) key.pose = draft.file.pose * key.pose;
  if (pin.keys.empty()) forbid("this is for a pin that has keys", given.interpolation);
  if (pin.keys.size() == 1) {
    draft.context.warn(given.keys.origin(),
                       R"(one key moves nothing, since a pin follows only the change in pose from time 0; )"
                       R"(add a key to start from, such as {"time": 0})");
  }
  if (pin.clamps && !std::holds_alternative<Rope>(draft.item.form))
    given.clamp.fail("this is for a rope; to clamp anything else, pin a region that is two points deep");
  return pin;
}

// By point, from 0 to 1. Where faces give a point several colours, it has the darkest.
std::vector<double> painted_shares(const spec::Field<spec::PaintChannel>& paint, const Draft& draft) {
  const RenderSurface* render = draft.item.render.get();
  if (render == nullptr || render->mesh->colours.empty() || std::holds_alternative<SoftSolid>(draft.item.form)) {
    paint.fail(
        draft.quoted_name() +
        " has no vertex colours; make it a cloth or a shell of a mesh that was exported with them, or remove paint");
  }
  const RenderMesh& mesh = *render->mesh;
  std::vector<double> shares(draft.item.points.size(), 1);
  for (std::uint32_t corner = 0; corner < mesh.corners.size(); ++corner) {
    const std::uint32_t point = (*render->followed)[mesh.corners[corner]];
    if (point == kNone) continue;
    const Rgba& colour = mesh.at(mesh.colours, corner);
    const double value = *paint == spec::PaintChannel::kGrey ? (0.0 + colour[0] + colour[1] + colour[2]) / 3
                                                             : colour[static_cast<std::size_t>(*paint) - 1];
    constexpr double kBlack = 0.5 / 255;  // less is what a brush or a file's rounding leaves
    shares[point] = std::min(shares[point], value < kBlack ? 0 : value);
  }
  return shares;
}

// Colours that are weights are not meant to be seen.
void wash_off_paint(DeformableDescription& item) {
  RenderMesh mesh = *item.render->mesh;
  mesh.colours = {};
  item.render = std::make_shared<RenderSurface>(
      RenderSurface{std::make_shared<RenderMesh>(std::move(mesh)), item.render->placement, item.render->followed});
}

struct AimedPin {
  Pin pin;
  PinTarget target;
  bool has_distance = false;
};

// One with max_distance becomes two: for the points that it holds fast, and for the others.
void add_aimed(Pin pin, const spec::Pin& given, const Draft& draft, std::vector<AimedPin>& aimed) {
  std::vector<Vec3> points;
  for (const std::uint32_t point : pin.points) points.push_back(first_points(draft.item)[point]);
  const PinTarget target = target_named(given.body, given.bone, points, draft);
  if (target.item != kNone) {
    if (draft.context.objects[target.item] == draft.item.name)
      given.body.fail("a deformable cannot be pinned to itself; join those points in its mesh");
    if (pin.clamps) given.clamp.fail("a pin on a deformable cannot clamp; pin two points of the rope");
  }
  if (given.stiffness.given()) {
    const auto count = static_cast<double>(points.size());
    pin.stiffness = *given.stiffness / count;
    pin.damping = given.damping.value_or(*given.stiffness * draft.item.damping_time) / count;
  }
  if (!given.max_distance.given()) return aimed.push_back({std::move(pin), target});
  const std::vector<double> shares = given.paint.given() ? painted_shares(given.paint, draft) : std::vector<double>();
  for (const std::uint32_t point : pin.points)
    pin.slack.push_back(*given.max_distance * (shares.empty() ? 1 : shares[point]));
  for (const bool is_loose : {false, true}) {
    Pin part = part_of(pin, [&](std::size_t i) { return (pin.slack[i] > 0) == is_loose; });
    if (!is_loose) part.slack.clear();
    if (!part.points.empty()) aimed.push_back({std::move(part), target, true});
  }
}

// A deformable is worn by the first skin that it is pinned to, if it has a skin of its own or is held at a distance.
Garment garment_of(std::span<const AimedPin> aimed, Draft& draft) {
  if (std::holds_alternative<Rope>(draft.item.form)) return {};
  std::optional<Figure> own =
      draft.source != nullptr ? figure_of(*draft.source, draft.tables.meshes, draft.context.scene) : std::nullopt;
  if (own) own->mover.pose = draft.pose;
  for (const AimedPin& each : aimed) {
    if (each.target.has_skin() && (own || each.has_distance)) return put_on(*each.target.figure, own, draft);
  }
  return {};
}

}  // namespace

void add_pins(Draft& draft) {
  DeformableDescription& item = draft.item;
  std::vector<std::uint32_t>& all = draft.places["all"];
  all.resize(item.points.size());
  std::iota(all.begin(), all.end(), 0);

  // A point belongs to the first pin that chooses it.
  std::vector<bool> held(item.points.size());
  const auto take_free = [&](const std::vector<std::uint32_t>& chosen) {
    std::vector<std::uint32_t> free;
    for (const std::uint32_t point : chosen) {
      if (!held[point]) free.push_back(point);
      held[point] = true;
    }
    return free;
  };
  std::vector<AimedPin> aimed;
  for (Pin& roots : std::exchange(item.pins, {})) {
    take_free(roots.points);
    aimed.push_back({std::move(roots),
                     draft.scalp != nullptr ? target_named(*draft.scalp, spec::Pin().bone, {}, draft) : PinTarget{}});
  }
  for (const spec::Pin& given : *draft.common.pins) {
    Pin pin = pin_of(given, draft);
    if (pin.points.empty()) {
      target_named(given.body, given.bone, item.points, draft);  // a wrong name is still an error
      continue;
    }
    pin.points = take_free(pin.points);
    if (pin.points.empty()) {
      draft.context.warn(given.origin, "this pin holds nothing, since earlier pins hold all its points; remove it");
    } else {
      add_aimed(std::move(pin), given, draft, aimed);
    }
  }
  const Garment garment = garment_of(aimed, draft);
  for (AimedPin& each : aimed) attach(std::move(each.pin), each.target, garment, draft);
  if (std::ranges::any_of(*draft.common.pins, [](const spec::Pin& given) { return given.paint.given(); }) &&
      item.render)
    wash_off_paint(item);
}

}  // namespace kiln
