// The words and limits that the reader of particles and their schema share.
#pragma once

#include "core/scene/particles.h"
#include "io/scene/limits.h"

namespace kiln {

enum class ParticlePreset : std::uint8_t { kPlain, kSparks, kDust, kSmoke, kFire };

inline constexpr std::string_view kParticlePresetWords[] = {"plain", "sparks", "dust", "smoke", "fire"};
inline constexpr std::string_view kParticleSourceWords[] = {"point", "volume", "surface", "impacts", "breaks"};
inline constexpr std::string_view kParticleContactWords[] = {"bounce", "stick", "vanish"};

inline constexpr std::size_t kMostParticleSystems = 10'000;
inline constexpr Range kBirthRateRange{0, 1e8};
inline constexpr Range kParticleSpanRange{0, kTimeRange.high, true};  // s
inline constexpr Range kParticleSpreadRange{0, kSizeRange.high};
inline constexpr Range kParticleFactorRange{-1e6, 1e6};
inline constexpr Range kKelvinRange{0, 1e6, true};

}  // namespace kiln
