#pragma once

#include "core/base/error.h"
#include "core/frame/shot.h"
#include "io/cache/chunks.h"
#include "io/cache/point_record.h"

namespace kiln {

// What to do with a cache that is damaged or cut short.
enum class OnDamage : std::uint8_t {
  kRefuse,
  kSalvage,      // present the whole frames before the damage as a shorter shot
  kKeepSamples,  // present the samples before it, however few, and the shot as it is
};

// Reads a `.kiln` cache, fastest in order of frames. Whatever is wrong with the file is an InputError.
class CacheReader : public FrameSource {
 public:
  explicit CacheReader(const std::filesystem::path& path, OnDamage on_damage = OnDamage::kRefuse);

  const Shot& shot() const override { return shot_; }
  std::int64_t frame_count() const override { return frame_count_; }
  Frame read(std::int64_t sample) override;

  const std::string& kiln_version() const { return kiln_version_; }  // of the program that wrote it
  std::uint64_t file_size() const { return chunks_.file_size(); }
  const std::string& salvaged_damage() const { return salvaged_damage_; }  // empty if there was none

  // The frames at the end that can be decoded without any damaged chunk, if there are some.
  std::optional<FrameRange> whole_frames_at_end();

 private:
  struct FrameChunk {
    Chunk chunk;
    std::int64_t first_sample = 0;
    std::size_t key = 0;  // the chunk that decoding starts from
  };

  void index_frames(Chunk chunk, bool verify);
  void keep_whole_frames();
  void load(std::size_t index);
  Frame decode_next();
  std::string damage_text(const CacheDamage& damage) const;
  InputError damage_error(const CacheDamage& damage, std::int64_t sample) const;

  std::filesystem::path path_;
  ChunkReader chunks_;
  Shot shot_;
  std::string kiln_version_, salvaged_damage_;
  std::vector<FrameChunk> index_;
  std::int64_t frame_count_ = 0;

  // Where decoding stands.
  std::optional<std::size_t> loaded_;
  std::string contents_;
  std::size_t decoded_bytes_ = 0;
  std::int64_t next_sample_ = 0;
  std::vector<BodySample> bodies_;
  PointHistory points_;
};

}  // namespace kiln
