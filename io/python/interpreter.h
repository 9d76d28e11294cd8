// Working beside the interpreter: without its lock, but heeding its signals and its exit.
#pragma once

#include <pybind11/pybind11.h>

#include <chrono>

namespace kiln::python {

// Releases the GIL for as long as it lives. A daemon thread that took the lock back while the interpreter shut down
// would abort the process, so the exit waits for these.
class Unlocked {
 public:
  Unlocked();
  ~Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  PyThreadState* thread_;
};

// For `atexit`.
void wait_for_unlocked_threads();
// For the child of a fork, which has no others.
void forget_other_threads();

// To be called often while unlocked. Now and then it runs the handlers of signals, and throws what they raise.
class SignalPoll {
 public:
  void operator()();

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace kiln::python
