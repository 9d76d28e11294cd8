#include "core/base/parallel.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <chrono>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include "core/base/thread_team.h"

#ifdef KILN_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace kiln {
namespace {

// Debian builds oneTBB without ThreadSanitizer, which therefore cannot see that a task runs after its fork and before
// its join. These tell it so: all that came before a release of an address precedes what follows an acquire of it.
#ifdef KILN_THREAD_SANITIZER
void note_release(const void* address) { __tsan_release(const_cast<void*>(address)); }
void note_acquire(const void* address) { __tsan_acquire(const_cast<void*>(address)); }
#else
void note_release(const void* /*address*/) {}
void note_acquire(const void* /*address*/) {}
#endif

// One parallel loop. Its fork and its join have an address each, so that its tasks are not ordered among themselves.
class ForkJoin {
 public:
  explicit ForkJoin(const std::function<void(std::size_t)>& task) : task_(task) {}

  void run(std::size_t count) {
    note_release(&fork_);
    tbb::parallel_for(std::size_t{0}, count, *this);
    note_acquire(&join_);
    if (failure_) std::rethrow_exception(failure_);
  }

  void operator()(std::size_t i) const {
    note_acquire(&fork_);
    try {
      task_(i);
    } catch (...) {
      const std::lock_guard lock(guard_);
      if (!failure_ || i < first_failed_) {
        first_failed_ = i;
        failure_ = std::current_exception();
      }
    }
    note_release(&join_);
  }

 private:
  const std::function<void(std::size_t)>& task_;
  mutable std::mutex guard_;
  mutable std::size_t first_failed_ = 0;
  mutable std::exception_ptr failure_;
  char fork_ = 0, join_ = 0;
};

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// While time is measured: the seconds so far in which another task could have run.
thread_local double* shared_seconds = nullptr;

// A task's own serial time is hidden as far as the other tasks can fill it.
void time_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  const double shared_before = *shared_seconds;
  double whole = 0, longest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    *shared_seconds = 0;
    const double start = seconds_now();
    task(i);
    const double own = seconds_now() - start;
    whole += own;
    longest = std::max(longest, own + (own - *shared_seconds));
  }
  *shared_seconds = shared_before + whole - std::max(0.0, longest - whole);
}

}  // namespace

struct SideTask::Group {
  tbb::task_group tasks;
  std::exception_ptr failure;
  char fork = 0, join = 0;
};

SideTask::SideTask() : group_(std::make_unique<Group>()) {}

SideTask::~SideTask() {
  group_->tasks.wait();
  note_acquire(&group_->join);
}

void SideTask::start(std::function<void()> work) {
  note_release(&group_->fork);
  group_->tasks.run([&group = *group_, work = std::move(work)] {
    note_acquire(&group.fork);
    try {
      work();
    } catch (...) {
      group.failure = std::current_exception();
    }
    note_release(&group.join);
  });
}

void SideTask::wait() {
  group_->tasks.wait();
  note_acquire(&group_->join);
  if (group_->failure) std::rethrow_exception(std::exchange(group_->failure, nullptr));
}

SerialTime measure_serial_time(const std::function<void()>& work) {
  double shared = 0;
  const double start = seconds_now();
  run_with_threads(1, [&] {
    const std::unique_ptr<double, void (*)(double*)> scope(shared_seconds = &shared,
                                                           [](double*) { shared_seconds = nullptr; });
    work();
  });
  const double whole = seconds_now() - start;
  return {whole, whole - shared};
}

bool has_spare_threads() { return tbb::this_task_arena::max_concurrency() > 1; }

struct ThreadTeam::Arena {
  std::optional<tbb::global_control> limit;
  tbb::task_arena tasks;
};

ThreadTeam::ThreadTeam(int threads) : arena_(std::make_unique<Arena>()) {
  if (threads <= 0) threads = tbb::this_task_arena::max_concurrency();
  // The least of all such limits holds, so there is one only where it has to be raised.
  if (threads > tbb::info::default_concurrency())
    arena_->limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  arena_->tasks.initialize(threads);
}

ThreadTeam::~ThreadTeam() = default;

void ThreadTeam::run(const std::function<void()>& work) { arena_->tasks.execute(work); }

void run_with_threads(int threads, const std::function<void()>& work) { ThreadTeam(threads).run(work); }

void fork_and_join(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (shared_seconds != nullptr) return time_tasks(count, task);
  if (count == 1 || !has_spare_threads()) {
    for (std::size_t i = 0; i < count; ++i) task(i);
    return;
  }
  ForkJoin(task).run(count);
}

}  // namespace kiln
