// The air in caches, comparisons and the names of volumes. tests/python/test_volumes.py has whole bakes.
#include <gmock/gmock.h>

#include <set>

#include "io/cache/air_record.h"
#include "io/cache/cache_reader.h"
#include "io/cache/cache_writer.h"
#include "io/export/volume/volume_names.h"
#include "io/jobs/golden/frame_hashes.h"
#include "tests/support/input_errors.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

using AirChange = std::function<void(AirSample&)>;

Shot airy_shot(int frames) {
  Shot shot;
  shot.timing.duration = (frames - 1) / shot.timing.fps.per_second();
  shot.has_air = true;
  return shot;
}

// Every fourth sample has no tiles, and the cells double at the tenth.
AirSample made_up_air(std::int64_t sample) {
  AirSample air{sample < 10 ? 0.05 : 0.1};
  for (int tile = 0; tile < sample % 4; ++tile) air.tiles.push_back({tile - 1, -7, 3});
  for (std::size_t cell = 0; cell < air.tiles.size() * kTileCells; ++cell) {
    const float value = static_cast<float>(cell + sample + 1) / 7;
    air.density.push_back(value);
    air.heat.push_back(3 * value);
    air.velocity.insert(air.velocity.end(), {-value, 0.5F, 1 / value});
  }
  return air;
}

// With the sample 2 changed.
void play_air(
    const Shot& shot, FrameSink& sink, const AirChange& change = [](AirSample&) {}) {
  sink.begin(shot);
  for (std::int64_t sample = 0; sample < sample_count(shot.timing); ++sample) {
    Frame frame{.when = sample_time(shot.timing, sample), .air = made_up_air(sample)};
    if (sample == 2) change(frame.air);
    sink.add(frame);
  }
  sink.finish();
}

void write_airy_cache(const std::filesystem::path& path, const Shot& shot) {
  AtomicFile file(path);
  CacheWriter writer(file);
  play_air(shot, writer);
  file.commit();
}

TEST(AirCache, GivesBackEveryFrameInAnyOrder) {
  constexpr int kFrames = 23;
  const ScratchFolder folder;
  write_airy_cache(folder / "a.kiln", airy_shot(kFrames));
  CacheReader cache(folder / "a.kiln");
  EXPECT_TRUE(cache.shot().has_air);
  for (const int stride : {1, 10}) {
    for (int i = 0; i < kFrames; ++i) {
      const int sample = i * stride % kFrames;
      ASSERT_TRUE(cache.read(sample).air == made_up_air(sample)) << sample;
    }
  }
}

TEST(AirCache, AddsNothingToAFrameWithoutAir) {
  Record record;
  put_air(record, {});
  EXPECT_EQ(record.streamed_size(), Record().streamed_size());
}

std::string verdict_on_air(const AirChange& corrupt, const Shot& shot = airy_shot(1)) {
  AirSample air = made_up_air(2);
  corrupt(air);
  Record record;
  put_air(record, air);
  std::string bytes;
  record.stream_to([&](std::string_view piece) { bytes += piece; });
  std::string_view rest = bytes;
  record = Record::parse(rest);
  try {
    take_air(record, shot);
  } catch (const CacheDamage& damage) {
    return damage.what();
  }
  return "accepted";
}

TEST(AirCache, ChecksEveryIndexAndLength) {
  const std::vector<std::pair<const char*, AirChange>> cases{
      {"accepted", [](AirSample&) {}},
      {"do not rise", [](AirSample& air) { air.tiles[1] = air.tiles[0]; }},
      {"out of range", [](AirSample& air) { air.tiles[1][2] = 1 << 28; }},
      {"too short", [](AirSample& air) { air.heat.pop_back(); }},
      {"more cells", [](AirSample& air) { air.tiles.pop_back(); }},
      {"not finite", [](AirSample& air) { air.velocity[5] = std::numeric_limits<float>::infinity(); }},
      {"makes no sense", [](AirSample& air) { air.cell_size = 0; }},
      {"makes no sense", [](AirSample& air) { air.cell_size = -1; }},
  };
  for (const auto& [words, corrupt] : cases) EXPECT_TRUE(says(verdict_on_air(corrupt), words));
  EXPECT_TRUE(says(verdict_on_air([](AirSample&) {}, Shot{}), "the shot has none"));
}

TEST(AirComparison, NamesTheCellAndChangesTheHash) {
  const ScratchFolder folder;
  const Shot shot = airy_shot(4);
  write_airy_cache(folder / "a.kiln", shot);
  const auto compared = [&](const AirChange& change, const Tolerances& tolerances = {}) {
    CacheReader cache(folder / "a.kiln");
    Comparison comparison(cache, tolerances, "A", "B");
    play_air(shot, comparison, change);
    return comparison.verdict();
  };
  const auto hashed = [&](const AirChange& change) {
    FrameHasher hasher;
    play_air(shot, hasher, change);
    return hasher.hashes().frames;
  };
  const AirChange nothing = [](AirSample&) {}, gust = [](AirSample&air) { air.velocity[3 * 9 + 1] += 2; };
  EXPECT_TRUE(compared(nothing).same);
  const std::vector<std::pair<const char*, AirChange>> cases{
      {"the air: cell (-7, -55, 24): velocity by 2", gust},
      {"the air: cell (0, -56, 25): density by", [](AirSample& air) { air.density[kTileCells + 64] = 0; }},
      {"temperature by", [](AirSample& air) { air.heat[0] = 9; }},
      {"tile (0, -7, 3) is in A only", [](AirSample& air) { air.tiles[1][0] = 5; }},
      {"its cell size is 0.05 in A, and 0.1 in B", [](AirSample& air) { air.cell_size = 0.1; }},
  };
  for (const auto& [words, change] : cases) {
    EXPECT_THAT(compared(change).findings, testing::Contains(testing::HasSubstr(words)));
    EXPECT_NE(hashed(change), hashed(nothing)) << words;
  }
  EXPECT_TRUE(compared(gust, {0, 0, 2.1, 0}).same);
  EXPECT_FALSE(compared(gust, {0, 0, 1.9, 0}).same);
}

TEST(VolumeNames, TellEverySampleApart) {
  Timing timing = airy_shot(3).timing;
  timing.start_frame = -1;
  timing.samples_per_frame = 2;
  EXPECT_THAT(volume_paths("#/a.###.vdb", timing),
              testing::ElementsAre("#/a.-001.vdb", "#/a.-000.50.vdb", "#/a.000.vdb", "#/a.000.50.vdb", "#/a.001.vdb"));
  timing.samples_per_frame = 999;
  const std::vector<std::filesystem::path> paths = volume_paths("#.vdb", timing);
  EXPECT_EQ(std::set(paths.begin(), paths.end()).size(), 1999);
  EXPECT_TRUE(says(refusal_of([&] { volume_paths("a#b#.vdb", timing); }), "more than one run of #"));
  EXPECT_TRUE(says(refusal_of([&] { volume_paths("a.vdb", timing); }), "a.####.vdb"));
}

}  // namespace
}  // namespace kiln
