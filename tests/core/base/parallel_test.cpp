#include "core/base/parallel.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace kiln {
namespace {

TEST(SideTask, PassesOnItsResultAndItsFailure) {
  for (const int threads : {1, 3}) {
    run_with_threads(threads, [] {
      SideTask task;
      int result = 0;
      task.start([&] { result = 7; });
      task.wait();
      EXPECT_EQ(result, 7);
      task.start([] { throw std::runtime_error("the disk is full"); });
      EXPECT_THROW(task.wait(), std::runtime_error);
      EXPECT_NO_THROW(task.wait());
    });
  }
}

TEST(SerialTime, CountsALoneTaskAsSerialAndRunsEveryTask) {
  int done = 0;
  const SerialTime lone = measure_serial_time([&] { parallel_tasks(1, [&](std::size_t /*task*/) { ++done; }); });
  EXPECT_NEAR(lone.serial, lone.whole, 1e-12);
  const SerialTime many = measure_serial_time([&] { parallel_tasks(1000, [&](std::size_t /*task*/) { ++done; }); });
  EXPECT_LE(many.serial, many.whole);
  EXPECT_EQ(done, 1001);
}

}  // namespace
}  // namespace kiln
