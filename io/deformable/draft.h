// What the readers of the kinds of deformable share.
#pragma once

#include <map>

#include "core/scene/deformables.h"
#include "io/scene/scene_tables.h"

namespace kiln {

inline constexpr std::int64_t kMostDeformables = 10'000;
inline constexpr std::int64_t kMostDeformablePoints = 2'000'000;  // in a scene; the same for those that are only shown
inline constexpr std::int64_t kMostRopeSegments = 20'000;         // of one strand
inline constexpr std::int64_t kMostStrands = 100'000;
inline constexpr std::int64_t kMostClothCells = 1000;  // along a side

inline constexpr Range kStiffnessRange{1e-12, 1e15};  // in SI units, as is the next
inline constexpr Range kSpreadMassRange{1e-12, 1e9};  // for a length or an area
inline constexpr Range kPoissonRange{0, 0.49};
inline constexpr Range kTearRange{1e-3, 100};
inline constexpr Range kSquashRange{-10, 10};
inline constexpr Range kDampingTimeRange{0, 1000};
inline constexpr Range kAirCoefficientRange{0, 100};
inline constexpr Range kVariationRange{0, 0.9};

inline constexpr std::string_view kDeformableWords[] = {"rope", "hair", "cloth", "soft_body", "shell"};
inline constexpr std::string_view kFabricWords[] = {"cotton", "silk", "nylon", "denim", "canvas", "leather", "rubber"};

// One entry of "deformables" while it is read. Its points are in its own frame until its kind's reader has returned.
struct Draft {
  const JsonValue& value;
  const SceneFiles::File& file;
  SceneTables& tables;
  SceneContext& context;

  DeformableDescription item;
  Pose pose;                                                      // of its frame, in the scene's world
  std::map<std::string_view, std::vector<std::uint32_t>> places;  // the points that a pin can choose by a word
  double spacing = 0;                                             // the usual distance between its points

  // Those that every kind has, and these.
  void allow_keys(std::initializer_list<std::string_view> own) const;

  // Of a key that is in SI units with this power of length, in the scene's.
  double quantity(std::string_view key, double si_default, const Range& range, int length_power) const {
    return value.number_or(key, si_default, range) * context.from_si(length_power);
  }
  double millimetres(double count) const { return count * 1e-3 * context.from_si(1); }
  double density() const { return context.scene.materials[item.material].density; }

  Shape shape(const JsonValue& given) const;  // which has no plane
  BodyId body(const JsonValue& name) const;   // by its name in the file
  void check_point_count(double count, const JsonValue& place, std::string_view fix) const;
};

void read_rope(Draft& draft);
void read_hair(Draft& draft);
void read_cloth(Draft& draft);
void read_shell(Draft& draft);
void read_soft_body(Draft& draft);

// Its points must be in the world by now.
void read_pins(Draft& draft);

}  // namespace kiln
