#include "io/deformable/draft.h"
#include "io/scene/limits.h"
#include "io/scene/object_sections.h"
#include "io/scene/read_motion.h"

namespace kiln::schema {
namespace {

Schema pin_schema() {
  const Schema key =
      object(joined({{{"time", number({-kTimeRange.high, kTimeRange.high}), "Seconds", kRequired}}, pose_keys()}));
  return object({{"at", one_or_many(text(), 1), "Named points, such as start, ends, top, top_left, corners or edges"},
                 {"points", list(integer(0, kMostDeformablePoints), 1), "The numbers of points, counted from 0"},
                 {"region", defined_as("region"), "Chooses the points that start in it"},
                 {"body", text(), "What they are held to; the world by default"},
                 {"keys", list(key), "The poses of a frame that carries them, instead of a body"},
                 {"interpolation", keyword(kInterpolationWords), "Between the keys"},
                 {"clamp", boolean(), "Also holds the direction and the twist of a rope's end"},
                 {"release_time", number(kTimeRange), "When it lets go"}});
}

Properties keys_of_all_kinds() {
  return joined({{{"name", text(), "Unique"},
                  {"material", defined_as("material_or_name"), "A material, or the name of one or of a preset"},
                  {"velocity", defined_as("vector"), "Of all its points"},
                  {"angular_velocity", defined_as("vector"), "rad/s about world axes"},
                  {"damping_time", number(kDampingTimeRange), "Seconds: viscosity over stiffness; 0.004 by default"},
                  {"drag_coefficient", number(kAirCoefficientRange), "In the wind of a drag force"},
                  {"lift_coefficient", number(kAirCoefficientRange), "In the wind of a drag force"},
                  {"pins", list(defined_as("pin")), "Each holds some of its points"},
                  {"self_collision", boolean(), "true by default, but not for hair"},
                  {"groups", one_or_many(text()), "The collision groups that it is in"},
                  {"collides_with", one_or_many(text()), "The collision groups that it meets; all by default"}},
                 pose_keys()});
}

Properties rod_keys() {
  return {{"segments", integer(1, kMostRopeSegments), "Of a strand"},
          {"radius", number(kSizeRange), "5 mm for a rope and 1 mm for hair by default"},
          {"mass_per_length", number(kSpreadMassRange), "kg/m; from the density by default"},
          {"youngs_modulus", number(kStiffnessRange), "Pa; makes it a solid rod, which stretches"},
          {"stretch_stiffness", number(kStiffnessRange), "EA, in N; inextensible by default"},
          {"bend_stiffness", number(kNonNegative), "EI, in N m^2"},
          {"twist_stiffness", number(kNonNegative), "GJ, in N m^2"}};
}

Properties sheet_keys() {
  return {{"edge_length", number(kSizeRange), "Longer edges of the shape are divided"},
          {"thickness", number(kSizeRange), "The distance that contact keeps; at most 2 mm by default"},
          {"mass_per_area", number(kSpreadMassRange), "kg/m^2"},
          {"stretch_stiffness", number(kStiffnessRange), "N/m"},
          {"bend_stiffness", number(kNonNegative), "N m"}};
}

Schema deformable_schema() {
  const Schema shape = defined_as("shape_or_name"), cells = integer(1, kMostClothCells);
  const Properties rope{{"from", defined_as("point"), "Its start"},
                        {"to", defined_as("point"), "Its end"},
                        {"length", number(kSizeRange), "If it is more than the distance, the rope starts slack"},
                        {"points", list(defined_as("point"), 2), "Its path, instead of from and to"},
                        {"rests_straight", boolean(), "false makes it keep the form that it starts in"}};
  const Properties hair{{"body", text(), "It grows on this, and is carried by it"},
                        {"shape", shape, "It grows on this, instead of on a body"},
                        {"region", defined_as("region"), "Where its roots may be"},
                        {"count", integer(1, kMostStrands), "Of strands; 200 by default"},
                        {"length", number(kSizeRange), "Of a strand", kRequired},
                        {"length_variation", number(kVariationRange), "The share by which a strand may be shorter"},
                        {"comb", defined_as("vector"), "Leans the strands; a length of 1 by up to 45 degrees"},
                        {"seed", integer(0, kLargestNumber), "Another seed gives other roots"}};
  const Properties cloth{{"size", list(number(kSizeRange), 2, 2), "[width, height] of a rectangle"},
                         {"resolution", any_of({cells, list(cells, 2, 2)}), "Cells along its longer side, or both"},
                         {"upright", boolean(), "The rectangle stands, instead of lying level"},
                         {"shape", shape, "A mesh or another shape, instead of a rectangle"},
                         {"fabric", keyword(kFabricWords), "Supplies mass and stiffness; cotton by default"},
                         {"shear_stiffness", number(kStiffnessRange), "N/m"},
                         {"warp", defined_as("vector"), "The direction of its threads; x by default"},
                         {"rests_flat", boolean(), "Or else in the form that it starts in, as a shape does by default"},
                         {"tear_strain", number(kTearRange), "It tears where it is stretched by this share"}};
  const Properties solid{{"shape", shape, "Any solid", kRequired},
                         {"display", shape, "What exports show, if not the shape"},
                         {"cell_size", number(kSizeRange), "Of its mesh; about 200 cells fill it by default"},
                         {"youngs_modulus", number(kStiffnessRange), "Pa; 100,000 by default"},
                         {"poissons_ratio", number(kPoissonRange), "0.3 by default"},
                         {"yield_stress", number(kStiffnessRange), "Pa; beyond this it stays deformed"},
                         {"squash", vec3(kSquashRange), "It starts scaled by these factors along its own axes"}};
  const Properties shell{{"shape", shape, "Any closed surface", kRequired},
                         {"pressure", number(kNonNegative), "Pa above the air's; 1000 by default"}};
  const Properties common = keys_of_all_kinds();
  return any_of({typed("rope", "A strand that bends and twists", joined({rope, rod_keys(), common})),
                 typed("hair", "Strands that grow from a surface", joined({hair, rod_keys(), common})),
                 typed("cloth", "A woven sheet", joined({cloth, sheet_keys(), common})),
                 typed("soft_body", "An elastic solid", joined({solid, common})),
                 typed("shell", "A skin around gas", joined({shell, sheet_keys(), common}))});
}

}  // namespace

Section deformable_section() {
  return {{{"deformables", list(defined_as("deformable")), "Ropes, hair, cloth, soft bodies and shells"}},
          {{"deformable", deformable_schema()}, {"pin", pin_schema()}}};
}

}  // namespace kiln::schema
