#include <atomic>
#include <thread>

#include "core/base/random.h"
#include "core/geometry/mass_properties.h"
#include "io/cache/cache_reader.h"
#include "io/cache/cache_writer.h"
#include "io/cache/frame_record.h"
#include "io/cache/shot_record.h"
#include "tests/support/input_errors.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

Shot every_kind_of_shape(std::size_t bodies, int frames) {
  const std::vector<Vec3> corners{{0, 0, 0}, kUnitX, kUnitY, kUnitZ};
  const Hull hull{std::make_shared<ConvexHull>(build_convex_hull(corners)),
                  std::make_shared<MassProperties>(MassProperties{2, kUnitX, kIdentity})};
  const Mesh mesh{std::make_shared<TriangleMesh>(triangulate(*hull.hull)), true,
                  std::make_shared<MeshAnimation>(MeshAnimation{{0, 1}, {corners, corners}})};
  const Pose pose{{1, 2, 3}, about_axis(kUnitZ, 1)};
  Shot shot{.unit = LengthUnit::kInch,
            .up = UpAxis::kZ,
            .timing = {{24000, 1001}, 100, 1001, 0.5, 0.25, 1, FrameRange{1011, 1010 + frames}},
            .quality = Quality::kDraft,
            .integrator = Integrator::kMidpoint,
            .step_rate = 120,
            .materials = {{"plain", {}}, {"Würfel", Vec3{1, 0.5, 0}}},
            .shapes = {{{{Plane{}}, {Sphere{1}, pose}, {Box{{1, 2, 3}}}, {Capsule{1, 2}}, {Cylinder{3, 4}}}},
                       {{{hull}, {mesh}, {hull, pose}, {mesh, pose}}}}};
  for (std::size_t i = 0; i < bodies; ++i) {
    shot.bodies.push_back({"body" + std::to_string(i), BodyType::kKinematic, 1, 0, 1, 2.5, kUnitY});
  }
  return shot;
}

// The first `moving` bodies change in most frames, and the rest never do.
Frame frame_of(const Shot& shot, std::int64_t sample, std::size_t moving) {
  Frame frame{.when = sample_time(shot.timing, sample), .metrics = {1, -2, 3, 4, static_cast<std::uint32_t>(sample)}};
  for (std::size_t id = 0; id < shot.bodies.size(); ++id) {
    RandomStream random(id < moving ? sample / static_cast<std::int64_t>(1 + id % 3) : 0, id);
    const auto vector = [&] { return Vec3{random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)}; };
    frame.bodies.push_back(
        {{vector(), from_rotation_vector(vector())}, vector(), vector(), vector().x > 0, vector().x > 0});
  }
  if (sample % 7 == 3) {
    frame.events = {{EventKind::kImpact, 0.1, 0, 1, kUnitX, kUnitY, 2, 3}, {EventKind::kLeftBounds, 0.2, 1}};
    frame.warnings = {{"overlap", "too deep", frame.when.frame, 1}};
  }
  return frame;
}

std::string bytes_in(const Record& record) {
  std::string bytes;
  record.append_to(bytes);
  return bytes;
}

class Cache : public testing::Test {
 protected:
  void write(const Shot& shot, std::size_t moving) const {
    AtomicFile file(path);
    const auto sink = std::make_unique<CacheWriter>(file);
    sink->begin(shot);
    for (std::int64_t sample = 0; sample < sample_count(shot.timing); ++sample)
      sink->add(frame_of(shot, sample, moving));
    sink->finish();
    file.commit();
  }

  std::string refusal_of_bytes(const std::string& bytes) const {
    std::filesystem::remove(path);
    folder.write("a.kiln", bytes);
    return refusal_of([&] {
      CacheReader cache(path);
      for (std::int64_t sample = 0; sample < cache.frame_count(); ++sample) cache.read(sample);
    });
  }

  ScratchFolder folder;
  std::filesystem::path path = folder / "a.kiln";
};

TEST_F(Cache, HoldsTheWholeShotAndStoresSharedGeometryOnce) {
  const Shot written = every_kind_of_shape(2, 1);
  write(written, 2);
  const CacheReader cache(path);
  const Shot& shot = cache.shot();
  EXPECT_EQ(bytes_in(shot_record(shot)), bytes_in(shot_record(written)));
  EXPECT_EQ(shot.timing, written.timing);
  EXPECT_EQ(shot.materials.at(1).name, "Würfel");
  EXPECT_EQ(shot.bodies.at(1).centre_of_mass, kUnitY);
  EXPECT_EQ(std::get<Cylinder>(shot.shapes.at(0).parts.at(4).primitive).half_height, 4);
  const std::vector<Part>& parts = shot.shapes.at(1).parts;
  EXPECT_EQ(std::get<Hull>(parts.at(0).primitive).hull, std::get<Hull>(parts.at(2).primitive).hull);
  EXPECT_EQ(std::get<Mesh>(parts[1].primitive).mesh, std::get<Mesh>(parts.at(3).primitive).mesh);
  EXPECT_EQ(std::get<Mesh>(parts[1].primitive).animation->vertices.at(1).at(3), kUnitZ);
}

TEST_F(Cache, GivesBackEveryFrameInAnyOrder) {
  constexpr int kFrames = 211;
  const Shot shot = every_kind_of_shape(30, kFrames);
  write(shot, 20);
  CacheReader cache(path);
  ASSERT_EQ(cache.frame_count(), kFrames);
  for (const int stride : {1, 37, kFrames - 1}) {
    for (int i = 0; i < kFrames; ++i) {
      const int sample = i * stride % kFrames;
      const Frame read = cache.read(sample), written = frame_of(shot, sample, 20);
      ASSERT_TRUE(read.when.frame == written.when.frame && read.when.time == written.when.time &&
                  read.when.simulation_time == written.when.simulation_time && read.bodies == written.bodies &&
                  read.metrics == written.metrics && read.events == written.events && read.warnings == written.warnings)
          << sample;
    }
  }
}

TEST_F(Cache, KeepsTheSignOfZero) {
  std::vector<BodySample> before(1), after(1);
  const std::string bytes = bytes_in(frame_record({.bodies = {{.velocity = {-0.0, 0, 0}}}}, before));
  std::string_view rest = bytes;
  frame_from(Record::parse(rest), after, Shot{});
  EXPECT_TRUE(std::signbit(after[0].velocity.x));
}

TEST_F(Cache, BodiesThatStandStillCostNothingAfterTheFirstFrame) {
  write(every_kind_of_shape(1000, 1), 0);
  const std::uintmax_t one_frame = std::filesystem::file_size(path);
  write(every_kind_of_shape(1000, 101), 0);
  EXPECT_LT(std::filesystem::file_size(path) - one_frame, 100 * 100);
}

TEST_F(Cache, NoticesAnyChangedOrMissingByte) {
  write(every_kind_of_shape(2, 18), 0);
  const std::string whole = folder.read("a.kiln");
  ASSERT_EQ(refusal_of_bytes(whole), "accepted");
  EXPECT_TRUE(says(refusal_of_bytes(whole + "x"), "extra bytes"));
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] = static_cast<char>(changed[at] ^ (1 << at % 8));
    ASSERT_TRUE(says(refusal_of_bytes(changed), "a.kiln: ")) << at;
    ASSERT_TRUE(says(refusal_of_bytes(whole.substr(0, at)), "a.kiln: ")) << at;
  }
}

TEST_F(Cache, SalvagesTheFramesBeforeTheDamage) {
  const Shot shot = every_kind_of_shape(10, 100);
  write(shot, 10);
  std::string bytes = folder.read("a.kiln");
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_TRUE(says(refusal_of_bytes(bytes), "--salvage"));
  CacheReader cache(path, OnDamage::kSalvage);
  const std::int64_t last = cache.frame_count() - 1;
  EXPECT_TRUE(last > 25 && last < 50) << last;
  EXPECT_EQ(sample_count(cache.shot().timing), cache.frame_count());
  EXPECT_TRUE(cache.read(last).bodies == frame_of(shot, last, 10).bodies);
}

TEST_F(Cache, PassesOverChannelsThatItDoesNotKnow) {
  Record record = shot_record(every_kind_of_shape(3, 1));
  record.channel<Vec3>("cloth.vertices").put(kUnitX);
  const std::string bytes = bytes_in(record);
  std::string_view rest = bytes;
  EXPECT_EQ(shot_from(Record::parse(rest)).shot.bodies.size(), 3);
}

// As when a cache or a checkpoint is read while a bake puts the next one in its place.
TEST_F(Cache, OpensWholeWhileItIsBeingReplaced) {
  for (const int frames : {1, 9}) {
    write(every_kind_of_shape(2, frames), 2);
    std::filesystem::create_hard_link(path, folder / std::to_string(frames));
  }
  std::atomic<bool> is_done = false;
  std::thread replacer([&] {
    while (!is_done) {
      for (const char* name : {"1", "9"}) {
        std::filesystem::create_hard_link(folder / name, folder / "next");
        std::filesystem::rename(folder / "next", path);
      }
    }
  });
  for (int round = 0; round < 2000 && !HasFailure(); ++round) EXPECT_NO_THROW(CacheReader{path});
  is_done = true;
  replacer.join();
}

TEST_F(Cache, HoldsAHullWithAVertexBetweenOnlyTwoFaces) {
  const ConvexHull sliver =
      build_convex_hull(std::vector<Vec3>{{-0.027973275528776875, -0.0056182148927466091, 0.063936519792174962},
                                          {-0.027895676223993304, 0.0013442460237147458, 0.06391572613486099},
                                          {-0.037449380156119802, -0.040308512695396551, -0.0050031971560489941},
                                          {-0.037449380156116763, -0.040308512695194726, -0.0050031971560435679},
                                          {-0.03576079202303678, 0.071689679821908103, -0.0019929872767149425},
                                          {-0.027972911313350949, -0.0056178770695210203, 0.06393738899273016},
                                          {-0.027895326078901821, 0.0013434202732280896, 0.063916596150336513}});
  ASSERT_EQ(sliver.vertex_faces[2].size(), 2);
  const Shot read = shot_from(shot_record({.shapes = {{{{Hull{std::make_shared<ConvexHull>(sliver)}}}}}})).shot;
  EXPECT_EQ(std::get<Hull>(read.shapes[0].parts[0].primitive).hull->vertices, sliver.vertices);
}

// Behind the checksums, as if another program had written the file wrongly. Any other exception fails the test.
TEST_F(Cache, TrustsNoCountOrIndexInARecord) {
  const Shot shot = every_kind_of_shape(2, 5);
  std::vector<BodySample> bodies(2);
  const std::string clean = bytes_in(shot_record(shot)) + bytes_in(frame_record(frame_of(shot, 3, 2), bodies));
  std::size_t refused = 0;
  for (std::size_t at = 0; at < clean.size(); ++at) {
    std::string bytes = clean;
    bytes[at] = static_cast<char>(~bytes[at]);
    try {
      std::string_view rest = bytes;
      const Shot read = shot_from(Record::parse(rest)).shot;
      for (const ShotBody& body : read.bodies) ASSERT_LT(body.shape, read.shapes.size());
      frame_from(Record::parse(rest), bodies, Shot{});
    } catch (const CacheDamage&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, clean.size() / 3);
}

}  // namespace
}  // namespace kiln
