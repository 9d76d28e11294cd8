// The plain values and the errors of the library.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#define KILN_PUBLIC __attribute__((visibility("default")))

namespace kiln::api {

// The caller's input is at fault, and nothing has changed. The message is the one that the command gives.
struct KILN_PUBLIC InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The simulation or the system failed.
struct KILN_PUBLIC RunError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Vec3 = std::array<double, 3>;
using Quat = std::array<double, 4>;  // x, y, z, w

inline constexpr Quat kNoRotation{0, 0, 0, 1};

// Each list has an entry for each name.
struct Bodies {
  std::vector<Vec3> positions;  // of the pivots
  std::vector<Quat> rotations;
  std::vector<Vec3> velocities;          // of the centres of mass
  std::vector<Vec3> angular_velocities;  // rad/s
  std::vector<std::uint8_t> asleep;
  std::vector<std::uint8_t> present;  // 0 before a body appears, and after it vanishes or is removed
};

// The points of each deformable, set of particles and liquid, by its name.
using Points = std::map<std::string, std::vector<Vec3>>;

// As a row of `--events`.
struct Event {
  std::string kind;  // "impact", "break", "sleep", "enter" and so on
  double time = 0;   // s on the physics clock
  std::string body, other, joint;
  Vec3 point{}, normal{};  // of an impact or a break; the normal is from `body` to `other`
  double impulse = 0, speed = 0;
};

// "0.1.0"
KILN_PUBLIC std::string version();

}  // namespace kiln::api
