#include "io/liquid/liquid_limits.h"
#include "io/scene/object_sections.h"

namespace kiln::schema {

Section liquid_section() {
  const Schema vector = defined_as("vector"), colour = any_of({text("^#[0-9a-fA-F]{6}$"), vec3(kZeroToOne)});
  const Schema fill = object(joined({{{"min", vector, "The low corner of a box"},
                                      {"max", vector, "The high corner of a box"},
                                      {"shape", defined_as("shape_or_name"), "A solid, instead of a box"},
                                      {"velocity", vector, "At the start"}},
                                     pose_keys()}));
  const Schema inflow = object({{"position", vector, "The middle of the opening", kRequired},
                                {"velocity", vector, "Of the liquid; the opening faces it", kRequired},
                                {"radius", number(kSizeRange), "Of a round opening"},
                                {"size", list(number(kSizeRange), 2, 2), "[width, height], instead of radius"},
                                {"start", number(kTimeRange), "Seconds"},
                                {"end", number(kTimeRange), "Seconds"}});
  const Schema liquid =
      object({{"name", text(), "Unique", kRequired},
              {"spacing", number(kSizeRange), "Between particles; the same in all liquids", kRequired},
              {"density", number(kLiquidDensityRange), "kg/m^3; 1000 by default"},
              {"viscosity", number(kViscosityRange), "Pa s; 0.001 by default"},
              {"surface_tension", number(kSurfaceTensionRange), "N/m; 0 by default, and water's is 0.072"},
              {"colour", colour, R"(sRGB, as "#rrggbb" or [r, g, b] from 0 to 1)"},
              {"color", colour, "The same as colour"},
              {"surface", boolean(), "Whether each frame has a mesh of it; true by default"},
              {"fills", list(fill), "Where it is at the start"},
              {"inflows", list(inflow), "Where it pours in"}});
  return {{{"liquids", list(defined_as("liquid")), "Liquids, which meet bodies and each other"}}, {{"liquid", liquid}}};
}

}  // namespace kiln::schema
