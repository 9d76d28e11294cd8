// What a container and a farm ask of the process: its share of the CPU, and stopping on a signal.
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "io/platform/cores.h"
#include "io/platform/interruption.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

class CpuQuota : public testing::Test {
 protected:
  void set(const std::string& group, const std::string& file, const std::string& text) const {
    std::filesystem::create_directories(folder / group);
    folder.write(group + "/" + file, text);
  }
  std::optional<double> quota_of(const std::string& membership) const {
    folder.write("cgroup", membership);
    return cpu_quota(folder / "cgroup", folder.path());
  }

  ScratchFolder folder;
};

TEST_F(CpuQuota, IsTheTightestOfAGroupAndThoseAboveIt) {
  set(".", "cpu.max", "max 100000\n");
  set("farm", "cpu.max", "250000 100000\n");
  set("farm/job", "cpu.max", "800000 100000\n");
  set("farm/small", "cpu.max", "25000 50000\n");
  EXPECT_EQ(quota_of("0::/farm/job\n"), 2.5);
  EXPECT_EQ(quota_of("0::/farm/small\n"), 0.5);
  EXPECT_EQ(quota_of("0::/\n"), std::nullopt);
}

TEST_F(CpuQuota, IsFoundInAContainerThatSeesItsGroupAsTheRoot) {
  set("cpu", "cpu.cfs_quota_us", "300000\n");
  set("cpu", "cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(quota_of("5:cpuset:/other\n4:cpu,cpuacct:/docker/f00d\n"), 3);
  set("cpu", "cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(quota_of("4:cpu,cpuacct:/docker/f00d\n"), std::nullopt);
}

TEST_F(CpuQuota, IsNoneWithoutControlGroups) {
  EXPECT_EQ(cpu_quota(folder / "missing", folder.path()), std::nullopt);
  EXPECT_GE(usable_cores(), 1);
}

// As a bake whose step never ends, after it has saved for `saving`.
[[noreturn]] void take_endless_step(const std::string& part, std::chrono::milliseconds saving) {
  clean_up_on_interruption();
  remove_on_interruption(part.c_str());
  const PoliteInterruption polite("inside a step");
  {
    const PoliteInterruption::Saving guard;
    std::raise(SIGTERM);
    std::this_thread::sleep_for(saving);
    std::fputs("saved, and then ", stderr);
  }
  for (;;) pause();
}

TEST(SignalDeathTest, EndsAStepThatDoesNotButWaitsForACheckpointThatIsBeingSaved) {
  const ScratchFolder folder;
  for (const int saving : {0, 900}) {
    folder.write("a.part", "half");
    EXPECT_EXIT(take_endless_step(folder / "a.part", std::chrono::milliseconds(saving)),
                testing::KilledBySignal(SIGTERM), "saved, and then inside a step");
    EXPECT_TRUE(folder.names().empty());
  }
}

}  // namespace
}  // namespace kiln
