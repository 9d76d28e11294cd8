#include "core/run/direct/aim.h"

#include <Eigen/Cholesky>

#include "core/base/parallel.h"
#include "core/base/random.h"

namespace kiln {
namespace {

constexpr int kAxes = 6;
constexpr double kGoodEnough = 0.8;  // leaves room for what a forecast gets wrong
constexpr double kProbe = 5e-4;      // far above the solver's noise, and mostly within one smooth piece of a tumble
constexpr int kRandomTweaks = 24, kScouts = 3, kMostDescents = 6;

struct Tried {
  Tweak tweak{};
  std::vector<Vec3> errors;
  double cost = kInfinity;  // the root of their squares' sum
  bool is_good = false;
};

double length_of(const Tweak& tweak) {
  double sum = 0;
  for (const double part : tweak) sum += square(part);
  return std::sqrt(sum);
}

Tweak with_length(Tweak tweak, double wanted) {
  const double factor = wanted / length_of(tweak);
  for (double& part : tweak) part *= factor;
  return tweak;
}

bool is_better(const Tried& a, const Tried& b) {
  if (a.is_good != b.is_good) return a.is_good;
  return a.is_good ? length_of(a.tweak) < length_of(b.tweak) : a.cost < b.cost;
}

std::vector<Tried> try_all(const TweakTrial& trial, const std::vector<Tweak>& tweaks) {
  std::vector<Tried> all(tweaks.size());
  parallel_tasks(tweaks.size(), [&](std::size_t i) {
    Tried& tried = all[i] = {tweaks[i], trial(tweaks[i])};
    if (tried.errors.empty()) return;
    double sum = 0;
    for (const Vec3& error : tried.errors) sum += length_squared(error);
    tried.cost = std::sqrt(sum);
    tried.is_good = std::ranges::all_of(tried.errors, [](const Vec3& error) { return length(error) <= kGoodEnough; });
  });
  return all;
}

// Levenberg-Marquardt steps from finite differences. The damping is slight, so a step is the shortest that would do.
std::vector<Tweak> steps_downhill(const TweakTrial& trial, const Tried& from) {
  std::vector<Tweak> probes(kAxes, from.tweak);
  for (int k = 0; k < kAxes; ++k) probes[k][k] += kProbe;
  std::vector<std::vector<Vec3>> slopes;
  for (const Tried& probed : try_all(trial, probes)) {
    std::vector<Vec3>& slope = slopes.emplace_back(from.errors.size());
    for (std::size_t e = 0; e < probed.errors.size(); ++e) slope[e] = (probed.errors[e] - from.errors[e]) / kProbe;
  }
  const auto product = [](const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
    double sum = 0;
    for (std::size_t e = 0; e < a.size(); ++e) sum += dot(a[e], b[e]);
    return sum;
  };
  Eigen::Matrix<double, kAxes, kAxes> normal;
  Eigen::Matrix<double, kAxes, 1> gradient;
  for (int k = 0; k < kAxes; ++k) {
    gradient[k] = product(slopes[k], from.errors);
    for (int l = 0; l < kAxes; ++l) normal(k, l) = product(slopes[k], slopes[l]);
  }
  std::vector<Tweak> tweaks;
  if (!(normal.trace() > 0)) return tweaks;
  constexpr std::pair<double, double> kDampingsAndShares[] = {{1e-7, 1}, {1e-3, 1}, {1e-4, 0.5}, {1e-2, 0.2}};
  for (const auto& [damping, share] : kDampingsAndShares) {
    const decltype(normal) damped = normal + decltype(normal)::Identity() * (damping * normal.trace());
    const decltype(gradient) step = damped.ldlt().solve(gradient);
    Tweak tweak = from.tweak;
    for (int k = 0; k < kAxes; ++k) tweak[k] -= share * step[k];
    tweaks.push_back(length_of(tweak) > 1 ? with_length(tweak, 1) : tweak);
  }
  return tweaks;
}

Tried descend(const TweakTrial& trial, Tried best) {
  constexpr double kLeastProgress = 0.85;
  for (int round = 0; round < kMostDescents && !best.is_good && best.cost < kInfinity; ++round) {
    const double before = best.cost;
    for (Tried& tried : try_all(trial, steps_downhill(trial, best))) {
      if (is_better(tried, best)) best = std::move(tried);
    }
    if (best.cost > kLeastProgress * before) break;
  }
  return best;
}

// By rising length.
std::vector<Tweak> random_tweaks(std::uint64_t seed) {
  std::vector<Tweak> tweaks(kRandomTweaks);
  for (int i = 0; i < kRandomTweaks; ++i) {
    RandomStream random(seed, i);
    for (double& part : tweaks[i]) part = random.between(-1, 1);
    tweaks[i] = with_length(tweaks[i], std::sqrt((i + 1.0) / kRandomTweaks));
  }
  return tweaks;
}

}  // namespace

std::optional<Tweak> aim(const TweakTrial& trial, bool follows_slope, std::uint64_t seed) {
  constexpr double kClearlyBetter = 0.9, kLeastReach = 0.05;
  const Tried untweaked = try_all(trial, {Tweak{}})[0];
  if (untweaked.is_good) return std::nullopt;
  std::vector<Tweak> tweaks = random_tweaks(seed);
  std::vector<Tried> random = try_all(trial, {tweaks.end() - kScouts, tweaks.end()});
  // If the largest tweaks hardly matter, the rest are not worth their time.
  const auto matters = [&](const Tried& tried) {
    if (tried.errors.empty() || untweaked.errors.empty()) return tried.cost != untweaked.cost;
    double sum = 0;
    for (std::size_t e = 0; e < tried.errors.size(); ++e) sum += length_squared(tried.errors[e] - untweaked.errors[e]);
    return std::sqrt(sum) > kLeastReach * untweaked.cost;
  };
  if (std::ranges::none_of(random, matters)) return std::nullopt;

  Tried best = follows_slope ? descend(trial, untweaked) : untweaked;
  if (!best.is_good) {
    tweaks.resize(tweaks.size() - kScouts);
    std::ranges::move(try_all(trial, tweaks), std::back_inserter(random));
    best = std::min(best, descend(trial, *std::ranges::min_element(random, is_better)), is_better);
  }
  if (!best.is_good && !(best.cost < kClearlyBetter * untweaked.cost)) return std::nullopt;
  return best.tweak;
}

}  // namespace kiln
