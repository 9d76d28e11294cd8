#include "io/platform/interruption.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <ctime>

namespace kiln {
namespace {

// A handler may run on any thread and may not lock or allocate, hence a fixed table of atomics. It has a slot for
// each file that a process may have open under the usual limit.
std::array<std::atomic<const char*>, 1024> listed_files;
std::atomic<int> deferrals;
std::atomic<int> waiting_signal;
std::atomic<bool> is_polite;
std::atomic<long> first_signal_time;  // ms
std::atomic<const char*> words_at_deadline;
std::atomic<bool> is_saving;
timer_t deadline;

// It leaves the rest of a second for the program to end in.
void start_deadline() {
  constexpr timespec kPatience{0, 700'000'000};
  const itimerspec times{kPatience, kPatience};
  timer_settime(deadline, 0, &times, nullptr);
}

void end_if_signalled() {
  const int number = waiting_signal;
  if (number == 0 || deferrals > 0 || is_polite) return;
  for (const auto& slot : listed_files) {
    if (const char* path = slot) unlink(path);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// A signal that comes twice at once is not impatience: `timeout` and other wrappers send it both to the process and to
// its group.
void on_signal(int number) {
  constexpr long kEcho = 1000;  // ms
  timespec clock{};
  clock_gettime(CLOCK_MONOTONIC, &clock);
  const long now = clock.tv_sec * 1000 + clock.tv_nsec / 1'000'000;
  if (long first = 0; !first_signal_time.compare_exchange_strong(first, now) && now - first > kEcho) is_polite = false;
  if (waiting_signal.exchange(number) == 0 && words_at_deadline != nullptr) start_deadline();
  end_if_signalled();
}

void on_deadline(int /*number*/) {
  const char* words = words_at_deadline;
  if (words == nullptr || is_saving || waiting_signal == 0 || !is_polite.exchange(false)) return;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, words, std::strlen(words));
  end_if_signalled();
}

void replace_slot(const char* from, const char* to) {
  for (auto& slot : listed_files) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

}  // namespace

void clean_up_on_interruption() {
  struct sigaction action {};
  action.sa_handler = on_deadline;
  action.sa_flags = SA_RESTART;
  sigaction(SIGRTMIN, &action, nullptr);
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGRTMIN;
  timer_create(CLOCK_MONOTONIC, &event, &deadline);

  action.sa_handler = on_signal;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);  // as under nohup
  }
  std::signal(SIGPIPE, SIG_IGN);  // a bake outlives the reader of its log
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then fails the write, as a full disk does
}

void remove_on_interruption(const char* path) { replace_slot(nullptr, path); }
void keep_on_interruption(const char* path) { replace_slot(path, nullptr); }

DeferredInterruption::DeferredInterruption() { ++deferrals; }

DeferredInterruption::~DeferredInterruption() {
  --deferrals;
  end_if_signalled();
}

PoliteInterruption::PoliteInterruption(const char* last_words) {
  words_at_deadline = last_words;
  is_polite = true;
}

PoliteInterruption::~PoliteInterruption() {
  is_polite = false;
  words_at_deadline = nullptr;
  end_if_signalled();
}

PoliteInterruption::Saving::Saving() { is_saving = true; }
PoliteInterruption::Saving::~Saving() { is_saving = false; }

bool PoliteInterruption::is_waiting() { return waiting_signal != 0; }

}  // namespace kiln
