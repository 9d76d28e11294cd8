// --resume after an edit of the scene, as a user meets it. tests/io/timeline_test.cpp has each kind of edit.
#include <algorithm>
#include <csignal>
#include <thread>

#include "io/jobs/resume/checkpoint_file.h"
#include "io/jobs/resume/checkpoint_history.h"
#include "io/platform/bytes.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

class ResumingEdited : public ProgramTest {
 protected:
  ResumingEdited() { write_scene("3"); }

  void write_scene(const std::string& blast_time, const std::string& more = "") {
    folder.write("s.json", R"({"kiln": 1, "time": {"duration": 3.6}, "solver": {"quality": "draft"}, "bodies": [
        {"name": "ground", "type": "static", "shape": {"type": "plane"}},
        {"name": "ball", "shape": {"type": "sphere", "radius": 0.2}, "position": [1, 1.3, 0], "velocity": [0.1, 0, 0]}],
        "forces": [{"type": "explosion", "position": [0, 0, 0], "radius": 9, "speed": 3, "time": )" +
                               blast_time + "}]" + more + "}");
  }

  static Arguments line_of(const Arguments& more) {
    Arguments line{"bake", "s.json", "--threads", "1", "-o", "a.kiln", "-o", "a.csv", "--checkpoint", "c", "--resume"};
    line.insert(line.end(), more.begin(), more.end());
    return line;
  }

  // Returns the log, after comparing the outputs with those of a fresh bake.
  std::string bake(const Arguments& more = {}) {
    const Outcome outcome = kiln(line_of(more));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Arguments fresh{"bake", "s.json", "-o", "b.kiln", "-o", "b.csv"};
    fresh.insert(fresh.end(), more.begin(), more.end());
    EXPECT_EQ(kiln(fresh).status, 0);
    EXPECT_TRUE(folder.read("a.kiln") == folder.read("b.kiln"));
    EXPECT_TRUE(folder.read("a.csv") == folder.read("b.csv"));
    return outcome.err;
  }

  std::map<std::string, std::string> all_files() const {
    std::map<std::string, std::string> files;
    for (const std::string& name : folder.names()) files[name] = folder.read(name);
    return files;
  }

  void expect_refusal(const Arguments& more, const std::string& message) {
    const auto before = all_files();
    const Outcome outcome = kiln(line_of(more));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_TRUE(says(outcome.err, message));
    EXPECT_TRUE(all_files() == before);
  }

  std::vector<double> earlier_times() const {
    std::vector<double> times;
    for (const std::string& name : folder.names()) {
      if (name.starts_with("c-earlier")) times.push_back(read_checkpoint(folder / name).simulated_seconds);
    }
    std::ranges::sort(times);
    return times;
  }
};

TEST_F(ResumingEdited, GoesOnFromTheLastCheckpointBeforeTheChangeAgainAndAgain) {
  bake();
  write_scene("2.7");
  EXPECT_TRUE(says(bake(), "to an impulse or explosion, acts from 2.7 s (frame 68); resuming from c-earlier-6"));
  write_scene("3.5");
  EXPECT_TRUE(says(bake(), "resuming from c-earlier-6"));
  write_scene("3.45");
  EXPECT_TRUE(says(bake(), "resuming from c-earlier-8"));
  write_scene("1.1");
  EXPECT_TRUE(says(bake({"--duration", "2"}), "resuming from c-earlier-2"));
  EXPECT_LT(earlier_times().back(), 2);
}

TEST_F(ResumingEdited, AChangeBeyondTheShotCostsNoStep) {
  bake({"--duration", "2"});
  write_scene("2.5");
  EXPECT_TRUE(says(bake({"--duration", "2"}), "with 51 frames done"));
}

TEST_F(ResumingEdited, RefusesAChangeBeforeEveryCheckpointAndTouchesNothing) {
  bake();
  expect_refusal({"--set", "bodies.ball.mass=2"}, "the first change, to the bodies, acts from the start; bake without");
  write_scene("0.2");
  expect_refusal({}, "acts from 0.2 s (frame 6), too soon for the earliest checkpoint, at 0.4");
  EXPECT_TRUE(says(bake({"--if-stale"}), "starts from the beginning"));
}

TEST_F(ResumingEdited, RefusesAnyChangeOfASceneWithTargets) {
  const std::string target = R"(, "targets": [{"body": "ball", "time": 0.2, "position": [1.02, 1.1, 0]}])";
  write_scene("3", target);
  bake();
  write_scene("3.1", target);
  expect_refusal({}, "to a scene with targets, acts from the start");
}

TEST_F(ResumingEdited, AReplayMayStayButNotChange) {
  ASSERT_EQ(kiln({"bake", "s.json", "-o", "take.kiln"}).status, 0);
  const auto replay = [](const std::string& until) {
    return R"(, "replay": [{"cache": "take.kiln", "until": )" + until + "}]";
  };
  write_scene("3", replay("2.6"));
  bake();
  write_scene("2.7", replay("2.6"));
  EXPECT_TRUE(says(bake(), "resuming from c-earlier-6"));
  write_scene("2.7", replay("2.65"));
  expect_refusal({}, "the replays, acts from the start");
}

TEST_F(ResumingEdited, ALaterKeyOfAnImportedFileActsLater) {
  const auto write_gltf = [&](float last_x) {
    const std::array<float, 21> numbers{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 2.7F, 3, 0, 0, 0, 1, 0, 0, last_x, 0, 0};
    folder.write("m.bin", std::string(bytes_of(numbers)));
    folder.write("m.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "door", "mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"uri": "m.bin", "byteLength": 84}], "bufferViews": [{"buffer": 0, "byteLength": 84}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
          {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "SCALAR"},
          {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "animations": [{"samplers": [{"input": 1, "output": 2}],
                        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]})");
  };
  folder.write("s.json", R"({"kiln": 1, "time": {"duration": 3.6}, "bodies": [{"import": "m.gltf", "type": "kinematic"},
      {"name": "ball", "shape": {"type": "sphere", "radius": 0.2}, "position": [0, 5, 3]}]})");
  write_gltf(2);
  bake();
  write_gltf(4);
  EXPECT_TRUE(says(bake(), R"(the keys of "door", acts from 2.7 s (frame 68); resuming from c-earlier-6)"));
}

TEST_F(ResumingEdited, PassesOverADamagedCheckpointAndOneOfAnotherScene) {
  bake({"--set", "bodies.ball.mass=2"});
  const std::string foreign = folder.read("c-earlier-5");
  std::filesystem::remove(folder / "c");
  bake();
  folder.write("c-earlier-5", foreign);
  std::filesystem::resize_file(folder / "c-earlier-6", std::filesystem::file_size(folder / "c-earlier-6") - 9);
  write_scene("2.7");
  EXPECT_TRUE(says(bake(), "resuming from c-earlier-4"));
}

TEST_F(ResumingEdited, WithoutFitFramesOnlyIfStaleStartsOver) {
  bake();
  write_scene("2.7");
  expect_refusal({"--forces"}, "but its bake recorded no forces");
  std::filesystem::remove(folder / "a.kiln");
  expect_refusal({}, "but the frames before this checkpoint are missing");
  EXPECT_TRUE(says(bake({"--if-stale"}), "starts from the beginning"));
}

TEST_F(ResumingEdited, TheHistoryStaysFewAndSpreadAsTheShotGrows) {
  for (const double duration : {0.5, 2.0, 2.4, 9.0, 12.0, 20.0}) {
    bake({"--duration", std::to_string(duration)});
    std::vector<double> times = earlier_times();
    EXPECT_LE(times.size(), kEarlierCheckpoints);
    times.push_back(duration);
    for (std::size_t i = 0; i < times.size(); ++i) EXPECT_LT(times[i] - (i == 0 ? 0 : times[i - 1]), duration / 4);
  }
  EXPECT_EQ(kiln({"bake", "s.json", "-o", "a.kiln", "--checkpoint", "c", "--duration", "0"}).status, 0);
  EXPECT_TRUE(earlier_times().empty());
}

TEST_F(ResumingEdited, AnEditedBakeThatIsKilledKeepsTheOutputsAndGoesOnAsEitherScene) {
  bake();
  const std::string cache = folder.read("a.kiln");
  const Fingerprint unedited = read_checkpoint(folder / "c").fingerprint;
  write_scene("2.7");
  const pid_t process = start(line_of({"--checkpoint-every", "0", "--duration", "1e5"}));
  for (int wait = 0; wait < 60'000 && read_checkpoint(folder / "c").fingerprint == unedited; ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  kill(process, SIGKILL);
  EXPECT_EQ(wait_for(process).status, 128 + SIGKILL);
  EXPECT_TRUE(folder.read("a.kiln") == cache);
  write_scene("3");
  EXPECT_TRUE(says(bake(), "resuming from"));
}

// As when a bake is killed between replacing the frames and replacing the run.
TEST_F(ResumingEdited, TakesTheEditedScenesFramesBesideTheOldRun) {
  bake();
  const std::string old_run = folder.read("c");
  write_scene("2.7");
  bake();
  folder.write("c", old_run);
  EXPECT_TRUE(says(bake(), "resuming from c-earlier-6"));
}

}  // namespace
}  // namespace kiln
