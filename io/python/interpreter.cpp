#include "io/python/interpreter.h"

#include <atomic>
#include <thread>

namespace kiln::python {
namespace {

int unlocked_calls = 0;  // changed only under the GIL
thread_local int own_unlocked_calls = 0;
std::atomic<std::thread::id> exiting_thread;

// It ends the thread without a word.
void end_if_another_exits() {
  if (exiting_thread == std::thread::id() || exiting_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw pybind11::error_already_set();
}

}  // namespace

Unlocked::Unlocked() {
  end_if_another_exits();
  ++unlocked_calls;
  ++own_unlocked_calls;
  thread_ = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
  PyEval_RestoreThread(thread_);
  --unlocked_calls;
  --own_unlocked_calls;
}

void wait_for_unlocked_threads() {
  exiting_thread = std::this_thread::get_id();
  while (unlocked_calls > own_unlocked_calls) {
    const pybind11::gil_scoped_release release;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void forget_other_threads() { unlocked_calls = own_unlocked_calls; }

void SignalPoll::operator()() {
  // Seldom enough that waiting for the lock costs little.
  constexpr std::chrono::milliseconds kInterval(50);
  if (std::chrono::steady_clock::now() - last_ < kInterval) return;
  const pybind11::gil_scoped_acquire lock;
  end_if_another_exits();
  if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
  last_ = std::chrono::steady_clock::now();
}

}  // namespace kiln::python
