#pragma once

#include "core/build/built_scene.h"
#include "core/build/values.h"
#include "core/scene/find_body.h"

namespace kiln {

// The scene so far, and what the stages of the builder share.
struct BuildContext : BuiltScene {
  std::uint64_t seed = 0;            // added to every other seed
  std::vector<std::string> objects;  // the names of the deformables, particles and liquids
  double rough_triangles = 0;        // that fractures have made so far

  double metres() const { return metres_in(scene.unit); }  // in one unit of the scene

  // From the SI unit of a quantity with this power of length to the scene's: 1 for N and N s, 2 for N m and kg m^2,
  // -3 for kg/m^3.
  double from_si(int length_power) const;

  // A key's value, from the unit that it is declared in to the scene's. `si_fallback` is in the former too.
  template <class T>
  T converted(const spec::Field<T>& field) const {
    return *field * from_si(field.key().unit.length_power);
  }
  double converted(const spec::Field<double>& field, double si_fallback) const {
    return field.value_or(si_fallback) * from_si(field.key().unit.length_power);
  }

  // On the physics clock.
  double seconds(const spec::Field<spec::Moment>& field) const { return seconds_of(field, scene.timing); }
  double seconds(const spec::Field<spec::Moment>& field, double fallback) const {
    return field.given() ? seconds(field) : fallback;
  }

  // The prefix is that of the file in which the name stands. In a pattern, a * stands for any run of characters.
  // These fail at a name that chooses no body. Lists are by rising id, and hold each body once.
  BodyId body(const spec::Name& name, const std::string& prefix = {}) const;
  std::vector<BodyId> bodies_matching(const spec::Name& pattern, const std::string& prefix = {}) const;
  std::vector<BodyId> bodies_matching(const spec::Field<spec::Names>& patterns, const std::string& prefix = {}) const;

  // Fails at `place` if a body or another object has the name.
  void add_object(const std::string& name, const spec::Origin& place);

  void warn(const spec::Origin& place, const std::string& message) {
    warnings.push_back(place.where() + ": " + message);
  }
};

void sort_without_repeats(std::vector<std::uint32_t>& ids);

}  // namespace kiln
