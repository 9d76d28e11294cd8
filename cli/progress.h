#pragma once

#include <chrono>
#include <string>

namespace kiln::cli {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// A bar with the time remaining on a terminal, and a plain line now and then in a log.
class ProgressMeter {
 public:
  // With `may_end_early`, the time remaining is shown as an upper bound.
  explicit ProgressMeter(std::string task, bool may_end_early = false);
  ~ProgressMeter();
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;

  // Whether it is time to show something. It is cheap enough to ask after every step.
  bool is_due() const { return clock_.seconds() >= next_time_; }
  // Only the first call counts. A resumed task starts part of the way through.
  void start_at(double fraction);
  void show(double fraction, const std::string& detail);

 private:
  std::string time_remaining(double fraction);

  std::string task_;
  bool may_end_early_;
  bool has_start_ = false;
  Stopwatch clock_;
  double next_time_;
  // The rate is taken over recent work, since the cost of a step changes as bodies land and fall asleep.
  double last_time_ = 0, last_fraction_ = 0, recent_seconds_ = 0, recent_work_ = 0;
};

// "0.42 s", "3 min 05 s" or "2 h 10 min".
std::string duration_text(double seconds);

}  // namespace kiln::cli
