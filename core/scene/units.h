#pragma once

#include <cstdint>

#include "core/math/vec3.h"

namespace kiln {

enum class LengthUnit : std::uint8_t { kMetre, kCentimetre, kMillimetre, kInch, kFoot };
enum class UpAxis : std::uint8_t { kY, kZ };

constexpr double metres_in(LengthUnit unit) {
  constexpr double kMetres[] = {1, 0.01, 0.001, 0.0254, 0.3048};
  return kMetres[static_cast<int>(unit)];
}

constexpr const char* symbol_of(LengthUnit unit) {
  constexpr const char* kSymbols[] = {"m", "cm", "mm", "in", "ft"};
  return kSymbols[static_cast<int>(unit)];
}

constexpr Vec3 up_vector(UpAxis up) { return up == UpAxis::kY ? kUnitY : kUnitZ; }

}  // namespace kiln
