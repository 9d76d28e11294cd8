#include "core/build/fracture/brittle.h"

#include "core/build/fracture/pieces.h"
#include "core/geometry/mass_properties.h"
#include "core/geometry/tessellate.h"
#include "core/math/elementary.h"

namespace kiln {
namespace {

// In SI units and the order of spec::BrittlePreset. These are round values for soda-lime glass, porcelain, granite and
// plain concrete.
constexpr BrittleMaterial kBrittlePresets[] = {
    {2500, 70e9, 8, 45e6}, {2400, 70e9, 20, 40e6}, {2700, 50e9, 70, 10e6}, {2400, 30e9, 100, 3e6}};

constexpr double kMostPoints = 500'000;
constexpr double kMostLatticeCells = 16e6;  // in the body's bounds: 32 bytes each
constexpr double kUsualPoints = 20'000;
constexpr std::int64_t kUsualMostPieces = 400;

// A number with two digits that is no less, or no more.
std::string round_text(double value, bool is_least) { return rounded_text(value * (is_least ? 1.06 : 0.95), 2); }

double choose_spacing(const spec::Fracture& given, const std::string& name, const TriangleMesh& surface,
                      double volume) {
  // Exact for a wide plate. Bending needs two points across it, and is good with three.
  const double thickness = 2 * volume / surface_area(surface), coarsest = thickness / 2;
  const Vec3 size = bounds_of(surface.vertices).size();
  double finest = math::cbrt(volume / kMostPoints);
  while ((size.x / finest + 7) * (size.y / finest + 7) * (size.z / finest + 7) > kMostLatticeCells) finest *= 1.02;
  const std::string limit = "the limit of " + number_text(kMostPoints) + " points";
  if (finest > coarsest) {
    given.origin.fail(in_quotes(name) + " is too thin for its size: no spacing both fits its thickness of about " +
                      rounded_text(thickness, 2) + " and keeps to " + limit +
                      R"(; make it thicker, or use a pattern such as "radial")");
  }
  const spec::Field<double>& spacing = given.brittleness.spacing;
  if (!spacing.given()) {
    const double usual = std::min(thickness / 2.5, math::cbrt(volume / kUsualPoints));
    // A whole number of them across its least extent, so that a plate has its true thickness.
    const double least = min_component(size);
    return std::max(finest, least / std::ceil(least / usual));
  }
  if (*spacing > coarsest) {
    spacing.fail("this is too coarse for the thickness of " + in_quotes(name) + ", about " +
                 rounded_text(thickness, 2) + "; use " + round_text(coarsest, false) + " or less");
  }
  if (*spacing < finest)
    spacing.fail("this is too fine for " + limit + " in " + in_quotes(name) + "; use " + round_text(finest, true) +
                 " or more");
  return *spacing;
}

}  // namespace

BrittleBody make_brittle(const spec::BodySettings& given, BodyDescription& body, MaterialTable& materials,
                         BuildContext& context) {
  const spec::Fracture& cut = *given.fracture;
  const spec::Brittleness& own = cut.brittleness;
  forbid(R"(the blow decides the cracks of a brittle body; remove this, or "method")", cut.pattern, cut.impact,
         cut.normal, cut.grain, cut.elongation, cut.roughness, cut.detail, cut.focus, cut.glue);
  forbid("a brittle body's mass is spread evenly; remove this or fracture", given.centre_of_mass, given.inertia);
  check_can_be_cut(body, cut.origin, context);
  if (!is_ever_dynamic(body)) {
    cut.origin.fail(in_quotes(body.name) +
                    " is not dynamic, so nothing can strain it; make it dynamic, and stand it in a frame");
  }
  if (!own.preset.given() && !(own.youngs_modulus.given() && own.fracture_energy.given()))
    cut.origin.fail("a brittle body needs a preset, or both youngs_modulus and fracture_energy");

  const BrittleMaterial preset =
      own.preset.given() ? kBrittlePresets[static_cast<int>(*own.preset)] : BrittleMaterial{};
  const Shape& shape = context.scene.shapes[body.shape];
  const double volume = mass_properties(shape).volume;
  if (own.preset.given() && !body.mass && !given.material.given())
    body.mass = preset.density * context.from_si(-3) * volume;
  const BrittleMaterial material{body.mass ? *body.mass / volume : context.scene.materials[body.material].density,
                                 context.converted(own.youngs_modulus, preset.youngs_modulus),
                                 own.fracture_energy.value_or(preset.fracture_energy),  // kg/s^2 holds no length
                                 context.converted(own.strength, preset.strength)};
  return {body.name,
          material,
          choose_spacing(cut, body.name, tessellate(shape).mesh, volume),
          static_cast<std::uint32_t>(cut.pieces.value_or(kUsualMostPieces)),
          cut.inner_material.given() ? materials.find(cut.inner_material) : materials.inner_material_of(body.material),
          *cut.seed + context.seed};
}

}  // namespace kiln
