#include "core/base/parallel.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <exception>
#include <mutex>
#include <thread>

namespace kiln {

void run_with_threads(int threads, const std::function<void()>& work) {
  if (threads <= 0) threads = tbb::this_task_arena::max_concurrency();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
}

void parallel_tasks(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1 || tbb::this_task_arena::max_concurrency() == 1) {
    for (std::size_t i = 0; i < count; ++i) task(i);
    return;
  }
  std::mutex guard;
  std::size_t first_failed = count;
  std::exception_ptr failure;
  const auto run = [&](std::size_t i) {
    try {
      task(i);
    } catch (...) {
      const std::lock_guard lock(guard);
      if (i < first_failed) {
        first_failed = i;
        failure = std::current_exception();
      }
    }
  };
#ifdef KILN_PLAIN_THREADS
  // ThreadSanitizer cannot see how a library that was built without it orders its threads.
  {
    const std::jthread other([&] {
      for (std::size_t i = 1; i < count; i += 2) run(i);
    });
    for (std::size_t i = 0; i < count; i += 2) run(i);
  }
#else
  tbb::parallel_for(std::size_t{0}, count, run);
#endif
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kiln
