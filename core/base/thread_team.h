#pragma once

#include <functional>
#include <memory>

namespace kiln {

// As run_with_threads, for a caller that comes back many times with little work. The team's threads keep the
// floating-point settings with which it was made.
class ThreadTeam {
 public:
  explicit ThreadTeam(int threads);
  ~ThreadTeam();

  void run(const std::function<void()>& work);

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace kiln
