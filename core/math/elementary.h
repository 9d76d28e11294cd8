// Elementary functions that give the same bits on every CPU, which the C library's do not. Of <cmath>, only sqrt,
// abs, floor and their like are safe.
#pragma once

#include <limits>
#include <numbers>

namespace kiln {

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr double square(double x) { return x * x; }

namespace math {
double sin(double x);
double cos(double x);
double sin_pi(double x);  // sin(pi x), exact at multiples of a half
double cos_pi(double x);
double tan(double x);
double asin(double x);
double acos(double x);
double atan2(double y, double x);
double exp(double x);
double log(double x);
double pow(double x, double y);
double cbrt(double x);
}  // namespace math

}  // namespace kiln
