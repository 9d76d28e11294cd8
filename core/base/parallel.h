// Parallel loops whose division of work does not depend on the number of threads. A task that writes only to its
// own slots therefore gives the same bits on any machine.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>

namespace kiln {

// Runs `work` with `threads` threads available to the loops inside it; 0 means one for each core.
void run_with_threads(int threads, const std::function<void()>& work);

// Whether the loops here have more than one thread.
bool has_spare_threads();

void fork_and_join(std::size_t count, const std::function<void(std::size_t)>& task);

// Calls task(i) for each i below `count`. If tasks throw, the exception of the lowest i is passed on.
template <class Task>
void parallel_tasks(std::size_t count, const Task& task) {
  fork_and_join(count, std::cref(task));  // a reference takes no allocation
}

// Work that goes on beside the caller's, on a thread that the loops would otherwise have.
class SideTask {
 public:
  SideTask();
  ~SideTask();  // waits, and drops any exception

  void start(std::function<void()> work);  // once the last has been waited for
  void wait();                             // passes on its exception

 private:
  struct Group;
  std::unique_ptr<Group> group_;
};

struct SerialTime {
  double whole = 0;   // s
  double serial = 0;  // s of that in which a second thread would have had nothing to do
};

// Runs `work` on one thread, and times its parallel loops.
SerialTime measure_serial_time(const std::function<void()>& work);

constexpr std::size_t chunk_count(std::size_t items, std::size_t chunk_size) {
  return (items + chunk_size - 1) / chunk_size;
}

// Calls task(chunk, begin, end) for consecutive ranges of `chunk_size` items.
template <class Task>
void parallel_chunks(std::size_t items, std::size_t chunk_size, const Task& task) {
  if (items <= chunk_size) {
    if (items > 0) task(std::size_t{0}, std::size_t{0}, items);
    return;
  }
  parallel_tasks(chunk_count(items, chunk_size), [&](std::size_t chunk) {
    task(chunk, chunk * chunk_size, std::min(items, (chunk + 1) * chunk_size));
  });
}

// Calls task(i) for each item, `chunk_size` of them at a time on one thread.
template <class Task>
void parallel_for(std::size_t items, std::size_t chunk_size, const Task& task) {
  parallel_chunks(items, chunk_size, [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) task(i);
  });
}

}  // namespace kiln
