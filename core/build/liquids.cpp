#include <algorithm>

#include "core/build/stages.h"
#include "core/geometry/shape_extent.h"
#include "core/math/elementary.h"
#include "core/scene/liquids.h"

namespace kiln {
namespace {

constexpr Vec3 kWaterColour{0.25, 0.55, 0.85}, kSandColour{0.82, 0.69, 0.45};

bool encloses_a_volume(const Part& part) {
  const auto* mesh = std::get_if<Mesh>(&part.primitive);
  return mesh != nullptr ? mesh->solid : !std::holds_alternative<Plane>(part.primitive);
}

class LiquidBuilder {
 public:
  LiquidBuilder(SceneTables& tables, BuildContext& context) : tables_(tables), context_(context) {}

  void add(const spec::Liquid& given, const SceneFiles::File& file) {
    LiquidDescription liquid{.name = file.prefix + name_of(given.name),
                             .density = context_.converted(given.density),
                             .viscosity = context_.converted(given.viscosity),
                             .surface_tension = *given.surface_tension,
                             .has_surface = *given.surface,
                             .friction = math::tan(*given.friction_angle * kPi / 180),
                             .cohesion = context_.converted(given.cohesion)};
    if (liquid.is_granular()) {
      forbid(R"(this is for a liquid with no "friction_angle"; for wet sand, use "cohesion")", given.viscosity,
             given.surface_tension);
    } else {
      forbid(R"(this is for sand; give a "friction_angle" too, such as 31)", given.cohesion);
    }
    tables_.groups.apply(given.filter, liquid);
    context_.add_object(liquid.name, given.name.origin());
    if (!scene.liquids.empty() && *given.spacing != scene.spacing) {
      given.spacing.fail("the liquids of a scene must share one spacing; use " + number_text(scene.spacing) + ", as " +
                         in_quotes(scene.liquids[0].name) + " does");
    }
    scene.spacing = *given.spacing;
    liquid.material = add_material(given, liquid);

    count_sources(given.fills->size(), given.fills);
    count_sources(given.inflows->size(), given.inflows);
    for (const spec::Fill& fill : *given.fills) liquid.fills.push_back(fill_of(fill, file.pose));
    for (const spec::Inflow& inflow : *given.inflows) liquid.inflows.push_back(inflow_of(inflow, file.pose));
    if (liquid.fills.empty() && liquid.inflows.empty()) {
      given.origin.fail(
          R"(there is none of this liquid; give it "inflows", or "fills": [{"min": [...], "max": [...]}])");
    }
    scene.liquids.push_back(std::move(liquid));
  }

  // Once all are added, so that the spacing which it names fits them all.
  void check_count() const {
    if (!first_too_many_) return;
    const double fitting = scene.spacing * math::cbrt(particles_ / static_cast<double>(kMostLiquidParticles));
    first_too_many_->fail("the liquids would need " + rounded_text(particles_) + " particles, and the limit is " +
                          std::to_string(kMostLiquidParticles) + "; widen the spacing to " +
                          rounded_text(1.01 * fitting) + " or more");
  }

  LiquidScene scene;

 private:
  std::uint32_t add_material(const spec::Liquid& given, const LiquidDescription& liquid) {
    std::vector<Material>& materials = context_.scene.materials;
    Material material{.name = liquid.name,
                      .density = liquid.density,
                      .colour = given.colour.given()   ? colour_of(given.colour)
                                : liquid.is_granular() ? kSandColour
                                                       : kWaterColour};
    while (std::ranges::find(materials, material.name, &Material::name) != materials.end()) material.name += '_';
    materials.push_back(std::move(material));
    return materials.size() - 1;
  }

  void count_sources(std::size_t more, const spec::AnyField& place) {
    sources_ += more;
    if (sources_ > kMostLiquidSources)
      place.fail("there are more fills and inflows than the limit of " + std::to_string(kMostLiquidSources));
  }

  // Of a block that is so large.
  void count_particles(const Vec3& size, const spec::Origin& place) {
    const Vec3 counts = max(size / scene.spacing, splat(1));
    particles_ += counts.x * counts.y * counts.z;
    if (particles_ > static_cast<double>(kMostLiquidParticles) && !first_too_many_) first_too_many_ = place;
  }

  LiquidFill fill_of(const spec::Fill& given, const Pose& frame) {
    LiquidFill fill{.pose = frame * pose_of(given.placement), .velocity = rotate(frame.rotation, *given.velocity)};
    if (given.min.given() == given.shape.given() || given.max.given() == given.shape.given())
      given.origin.fail("a fill is a box, with min and max, or a shape; give one of them");
    if (given.shape.given()) {
      fill.shape = tables_.shapes.made_for(*given.shape, {})->shape;
      if (!std::ranges::all_of(fill.shape.parts, encloses_a_volume))
        given.shape.fail("this shape encloses no volume to fill; use a primitive, a hull or a closed mesh");
    } else {
      const Aabb box = box_between(given.min, given.max, given.origin);
      fill.shape = {{{Box{box.size() / 2}, {box.centre()}}}};
    }
    const Vec3 size = bounds_of(fill.shape).size();
    if (min_component(size) <= scene.spacing / 2) {
      given.origin.fail("this fill is only " + extent_text(size) + ", too thin for particles with a spacing of " +
                        number_text(scene.spacing) + "; enlarge it, or narrow the spacing");
    }
    count_particles(size, given.origin);
    return fill;
  }

  LiquidInflow inflow_of(const spec::Inflow& given, const Pose& frame) {
    const Vec3 level = cross(up_vector(context_.scene.up), direction_of(given.velocity));
    const bool round = given.radius.given();
    if (round == given.size.given()) given.origin.fail("an inflow has a radius or a size; give one of them");
    const auto [width, height] = round ? spec::Pair{2 * *given.radius, 2 * *given.radius} : *given.size;
    const LiquidInflow inflow{.position = to_parent(frame, *given.position),
                              .velocity = rotate(frame.rotation, *given.velocity),
                              .across = rotate(frame.rotation, length(level) > 1e-9 ? normalized(level) : kUnitX),
                              .width = width,
                              .height = height,
                              .round = round,
                              .start = context_.seconds(given.interval.start, 0),
                              .end = context_.seconds(given.interval.end)};
    if (length(inflow.velocity) < kSizeRange.low) given.velocity.fail("this is too slow to pour; make it faster");
    if (inflow.end <= inflow.start) given.interval.end.fail("an inflow must end after it starts");
    if (std::min(width, height) < scene.spacing) {
      context_.warn(given.origin,
                    "this opening is narrower than the spacing, so it pours more than it should; narrow the spacing");
    }
    // What kill bounds would drain cannot be foreseen.
    const Timing& timing = context_.scene.timing;
    const double seconds = std::min(inflow.end, timing.pre_roll + timing.duration * timing.time_scale) - inflow.start;
    const double poured = context_.scene.kill_bounds ? 0 : length(inflow.velocity) * seconds * (round ? kPi / 4 : 1);
    count_particles({width, height, poured}, given.origin);
    return inflow;
  }

  SceneTables& tables_;
  BuildContext& context_;
  std::size_t sources_ = 0;
  double particles_ = 0;
  std::optional<spec::Origin> first_too_many_;
};

}  // namespace

void build_liquids(const SceneFiles& files, SceneTables& tables, BuildContext& context) {
  LiquidBuilder builder(tables, context);
  for (const SceneFiles::File& file : files.all()) {
    for (const spec::Liquid& given : *file.scene->liquids) builder.add(given, file);
  }
  builder.check_count();
  if (!builder.scene.liquids.empty()) context.scene.liquids = std::make_shared<LiquidScene>(std::move(builder.scene));
}

}  // namespace kiln
