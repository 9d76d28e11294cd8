#include "io/particles/particle_keys.h"
#include "io/scene/object_sections.h"

namespace kiln::schema {
namespace {

Schema number_or_span(const Range& range) { return any_of({number(range), list(number(range), 2, 2)}); }

Properties emitter_keys() {
  return joined({
      pose_keys(),
      {{"from", keyword(kParticleSourceWords), "Where particles are born; volume if there is a shape, or else point"},
       {"spread", any_of({number(kParticleSpreadRange), vec3(kParticleSpreadRange)}),
        "The standard deviation of a Gaussian offset"},
       {"shape", defined_as("shape_or_name"), "Of a volume or a surface; the carrier's by default"},
       {"carried_by", text(), "A body that carries the emitter"},
       {"bodies", defined_as("bodies"), "Whose impacts or breaks count; all by default"},
       {"min_speed", number(kNonNegative), "Of an impact that counts; 1 m/s by default"},
       {"rate", number(kBirthRateRange), "Births in a second"},
       {"count", integer(0, kMostParticles), "Births in a burst at start, or at each event"},
       {"start", number(kTimeRange), "Seconds on the physics clock"},
       {"end", number(kTimeRange), "Seconds on the physics clock"},
       {"velocity", defined_as("vector"), "At birth"},
       {"speed", number_or_span(kNonNegative), "Added at birth: out of a surface, or else in any direction"},
       {"inherit_velocity", number(kParticleFactorRange),
        "The share that is taken from the carrier or an event's bodies"}},
  });
}

Properties particle_motion_keys() {
  const Schema brownian = object({{"diffusion", number(kNonNegative), "m^2/s, for overdamped motion"},
                                  {"temperature", number(kKelvinRange), "K, for Langevin motion"}});
  return {{"mass", number(kMassRange), "kg, of one particle; without it, forces in newtons do not act"},
          {"gravity_scale", number(kParticleFactorRange), "The share of gravity that acts"},
          {"drag", number(kNonNegative), "1/s: how quickly particles take on the air's velocity"},
          {"wind", defined_as("vector"), "Added to the scene's"},
          {"turbulence", number(kNonNegative), "The root mean square speed of eddies"},
          {"eddy_size", number(kSizeRange), "The width of a typical eddy"},
          {"temperature", number(kKelvinRange), "K, at birth"},
          {"cooling_time", number(kParticleSpanRange), "Seconds until half of the heat is lost"},
          {"buoyancy", number(kParticleFactorRange), "Times the lift of air of the same temperature"},
          {"brownian", brownian, "Random motion"},
          {"on_contact", keyword(kParticleContactWords), "bounce by default"},
          {"groups", one_or_many(text()), "The collision groups that it is in"},
          {"collides_with", one_or_many(text()), "The collision groups that it meets; all by default"}};
}

}  // namespace

Section particle_section() {
  const Properties own{
      {"name", text(), "Unlike that of any body or other object", kRequired},
      {"type", keyword(kParticlePresetWords), "Sets the defaults of the other keys; plain by default"},
      {"size", number(kSizeRange), "The width of a source of dust, smoke or fire, which its defaults follow"},
      {"seed", integer(0, kLargestNumber), "Each gives other random numbers"},
      {"material", defined_as("material_or_name"), "For colour, friction and restitution"},
      {"lifetime", number_or_span(kParticleSpanRange), "Seconds, or [least, most]"},
      {"width", number_or_span(kSizeRange), "A particle's diameter at birth, or [least, most]"},
      {"growth", number(kNonNegative), "Of the width, in a second"}};
  return {{{"particles", list(defined_as("particles")), "Systems of particles: grains, sparks, dust, smoke and fire"}},
          {{"particles", object(joined({own, emitter_keys(), particle_motion_keys()}))}}};
}

}  // namespace kiln::schema
