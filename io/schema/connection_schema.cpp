#include "io/scene/limits.h"
#include "io/schema/schema_parts.h"

namespace kiln::schema {
namespace {

constexpr Range kPeriods{1e-6, kLargestNumber}, kPascals{0, 1e15, true};

Property vector_key(const std::string& key, const std::string& help, bool required = false) {
  return {key, defined_as("vector"), help, required};
}

Property amount_key(const std::string& key, const std::string& help) { return {key, number(kNonNegative), help}; }

Properties end_keys() {
  return {{"a", text(), "A body's name", kRequired}, {"b", text(), "Another's; the world by default"}};
}

Properties two_anchors() { return {vector_key("anchor_a", "On a"), vector_key("anchor_b", "On b")}; }

Properties stiffness_keys() {
  return {amount_key("stiffness", "N/m, or N m/rad"), amount_key("damping", "N s/m, or N m s/rad")};
}

Schema motor(const Property& limit) {
  const Properties goals{{"speed", number(), "Scene units a second, or rad/s"},
                         {"target", number(), "A place to reach, in scene units or degrees"}};
  const Schema key =
      object(joined({{{"time", number({-kTimeRange.high, kTimeRange.high}), "Seconds", kRequired}}, goals}));
  return object(joined({goals,
                        {{"keys", list(key, 1), "Speeds or targets, in rising order of time"},
                         {"interpolation", keyword({"linear", "eased"}), "Between keys"},
                         limit}}));
}

// `kind` is "turning" or "sliding".
Properties freedom_keys(const std::string& kind) {
  return {{"limits", defined_as("limits"), "[min, max], in scene units or degrees"},
          amount_key("friction", "N, or N m"),
          {"spring", defined_as("joint_spring"), "Pulls the joint toward its rest"},
          {"motor", defined_as(kind + "_motor"), "Drives the joint"}};
}

Schema joint() {
  const auto of_type = [](std::string_view type, const std::string& help, const Properties& own) {
    return typed(type, help,
                 joined({end_keys(),
                         {{"name", text(), "Unique"},
                          {"collide", boolean(), "Whether the two bodies collide; false by default"},
                          {"break_force", number(kPositive), "N"},
                          {"break_torque", number(kPositive), "N m"}},
                         own}));
  };
  const Property anchor = vector_key("anchor", "Where the joint is", kRequired);
  const Property any_anchor = vector_key("anchor", "Where the joint is; the pivot of a by default");
  const Property axis = vector_key("axis", "", kRequired), axis_y = vector_key("axis_y", "At right angles to axis");
  const Property length{"length", number(kSizeRange), "The distance as placed by default"};
  const Properties ball{
      anchor, amount_key("friction", "N m"), {"spring", object(stiffness_keys()), "Against all turns"}};
  const Schema swing = number({0.01, 179});
  const Properties cone{
      axis,
      axis_y,
      {"swing", any_of({swing, list(swing, 2, 2)}), "Degrees, or [about y, about z]", kRequired},
      {"twist", any_of({number(kNonNegative), list(number(), 2, 2), defined_as("turning")}), "Degrees"}};
  Properties six_axes{any_anchor, vector_key("axis", "The joint's x axis"), axis_y};
  for (const std::string name : {"x", "y", "z"}) {
    six_axes.push_back({"along_" + name, defined_as("sliding"), "Locked by default"});
    six_axes.push_back({"about_" + name, defined_as("turning"), "Locked by default"});
  }
  return any_of({
      of_type("ball", "Turns every way about a point", ball),
      of_type("hinge", "Turns about an axis", joined({{anchor, axis}, freedom_keys("turning")})),
      of_type("slider", "Slides along an axis", joined({{any_anchor, axis}, freedom_keys("sliding")})),
      of_type("universal", "Turns about two axes",
              {anchor,
               vector_key("axis_a", "Turns with a", kRequired),
               vector_key("axis_b", "Turns with b", kRequired),
               {"about_a", defined_as("turning"), "Free by default"},
               {"about_b", defined_as("turning"), "Free by default"}}),
      of_type("fixed", "Does not move", {any_anchor}),
      of_type("distance", "A rod or a strut", joined({two_anchors(), {length}, freedom_keys("sliding")})),
      of_type("rope", "Pulls, and never pushes", joined({two_anchors(), {length}})),
      of_type("cone_twist", "A shoulder or a hip", joined({ball, cone})),
      of_type("six_axis", "Each of six freedoms is locked, free or limited", six_axes),
      of_type("gear", "Ties the turns of two bodies",
              joined({two_anchors(),
                      {vector_key("axis_a", "That of its hinge by default"),
                       vector_key("axis_b", "That of its hinge by default"),
                       {"ratio", number({-1e6, 1e6}), "Turns of a for each turn of b", kRequired}}})),
  });
}

Properties glue_keys() {
  return {{"strength", number(kPascals), "Pa", kRequired},
          {"to", defined_as("bodies"), "What they are also bonded to"},
          {"gap", number({0, kSizeRange.high}), "The widest gap that is bonded"}};
}

Properties water_keys() {
  const Schema wave = object({{"height", number(kNonNegative), "From trough to crest", kRequired},
                              {"length", number(kSizeRange), "From crest to crest", kRequired},
                              {"period", number(kPeriods), "Seconds; that of deep water by default"},
                              vector_key("direction", "Level"),
                              {"phase_degrees", number(), ""}});
  return {{"level", number(), "The height of the surface"},
          {"density", number(kDensityRange), "kg/m^3; 1000 by default"},
          amount_key("damping", "1/s"),
          amount_key("drag_coefficient", ""),
          vector_key("current", "The water's velocity"),
          {"waves", list(wave), ""}};
}

Schema force() {
  const Properties scope{{"region", defined_as("region"), "It acts on a body whose centre of mass is inside"},
                         {"body", defined_as("bodies"), "The same as bodies"},
                         {"bodies", defined_as("bodies"), "Names or patterns; all bodies by default"}};
  const auto steady = [&](std::string_view type, const std::string& help, const Properties& own) {
    const Properties span{{"start", number(kTimeRange), "Seconds"}, {"end", number(kTimeRange), "Seconds"}};
    return typed(type, help, joined({own, scope, span}));
  };
  const auto blow = [&](std::string_view type, const std::string& help, const Properties& own) {
    return typed(type, help, joined({own, scope, {{"time", number(kTimeRange), "Seconds; 0 by default"}}}));
  };
  const Properties push{vector_key("force", "N"), vector_key("acceleration", "Instead of force")};
  const Property point = vector_key("point", "Carried by the body; its centre of mass by default");
  const Property position = vector_key("position", "The centre", kRequired);
  const Property turns{"turns_with_body", boolean(), "As a thruster does"};
  const Properties field{position,
                         {"force", number(), "N, at the radius"},
                         {"acceleration", number(), "Instead of force"},
                         {"radius", number(kSizeRange), "Where it is strongest"},
                         {"falloff", integer(0, 8), "The power of the distance with which it fades"}};
  const Schema gusts = object({{"speed", number(kNonNegative), "Root mean square", kRequired},
                               {"period", number(kPeriods), "Seconds"},
                               {"size", number(kSizeRange), "The length of a typical gust"},
                               {"seed", integer(0, kLargestNumber), ""}});
  return any_of({
      steady("uniform", "The same everywhere", push),
      steady("drag", "Air, still or moving",
             {amount_key("linear", "N s/m"),
              amount_key("quadratic", "N s^2/m^2"),
              vector_key("wind", "A velocity"),
              {"gusts", gusts, "Turbulence"}}),
      steady("attractor", "Pulls toward a point", joined({field, {{"carried_by", text(), "A kinematic body"}}})),
      steady("vortex", "Swirls about an axis",
             joined({field,
                     {vector_key("axis", "Up by default"),
                      {"pull", number(), "Toward the axis"},
                      {"lift", number(), "Along the axis"}}})),
      steady("water", "Buoyancy and drag", water_keys()),
      steady("force", "Acts at a point of a body", joined({push, {point, turns}})),
      steady("torque", "Turns a body", {vector_key("torque", "N m", kRequired), turns}),
      blow("impulse", "Strikes once", {vector_key("impulse", "N s"), vector_key("angular_impulse", "N m s"), point}),
      blow("explosion", "Throws bodies outward",
           {position,
            {"radius", number(kSizeRange), "Where it has faded to nothing", kRequired},
            {"impulse", number(), "N s, at the centre"},
            {"speed", number(), "Instead of impulse"}}),
  });
}

}  // namespace

Properties connection_definitions() {
  const auto freedom = [](const std::string& kind) {
    return any_of({keyword({"locked", "free"}), object(freedom_keys(kind))});
  };
  const Properties spring{amount_key("rest_length", "The distance as placed by default"),
                          {"stiffness", number(kNonNegative), "N/m", kRequired},
                          amount_key("damping", "N s/m")};
  return {{"limits", any_of({list(number(), 2, 2), object({{"min", number(), ""}, {"max", number(), ""}})})},
          {"joint_spring", object(joined({stiffness_keys(), {{"rest", number(), "Scene units, or degrees"}}}))},
          {"turning_motor", motor(amount_key("max_torque", "N m"))},
          {"sliding_motor", motor(amount_key("max_force", "N"))},
          {"turning", freedom("turning")},
          {"sliding", freedom("sliding")},
          {"joint", joint()},
          {"spring", object(joined({end_keys(), two_anchors(), spring}))},
          {"glue", object(joined({{{"bodies", defined_as("bodies"), "Names or patterns", kRequired}}, glue_keys()}))},
          {"fracture_glue", any_of({number(kPascals), object(glue_keys())})},
          {"force", force()}};
}

}  // namespace kiln::schema
