#include "core/math/elementary.h"

#include <sleef.h>

namespace kiln::math {

double sin(double x) { return Sleef_sin_u10(x); }
double cos(double x) { return Sleef_cos_u10(x); }
double sin_pi(double x) { return Sleef_sinpi_u05(x); }
double cos_pi(double x) { return Sleef_cospi_u05(x); }
double tan(double x) { return Sleef_tan_u10(x); }
double asin(double x) { return Sleef_asin_u10(x); }
double acos(double x) { return Sleef_acos_u10(x); }
double atan2(double y, double x) { return Sleef_atan2_u10(y, x); }
double exp(double x) { return Sleef_exp_u10(x); }
double log(double x) { return Sleef_log_u10(x); }
double pow(double x, double y) { return Sleef_pow_u10(x, y); }
double cbrt(double x) { return Sleef_cbrt_u10(x); }

}  // namespace kiln::math
