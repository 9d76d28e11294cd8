#include "io/cache/cache_reader.h"

#include "core/text/text.h"
#include "io/cache/air_record.h"
#include "io/cache/frame_record.h"
#include "io/cache/shot_record.h"

namespace kiln {

CacheReader::CacheReader(const std::filesystem::path& path, OnDamage on_damage)
    : path_(path), chunks_(path, kCacheFormat) {
  bool has_shot = false;
  try {
    const Chunk first = chunks_.first();
    if (first.header.kind != ChunkKind::kShot) throw CacheDamage("it does not begin with its shot");
    const std::string contents = chunks_.contents(first);
    std::string_view bytes = contents;
    CachedShot cached = shot_from(Record::parse(bytes));
    shot_ = std::move(cached.shot);
    kiln_version_ = std::move(cached.kiln_version);
    has_shot = true;
    index_frames(first, on_damage != OnDamage::kRefuse);
  } catch (const CacheDamage& damage) {
    salvaged_damage_ = damage_text(damage);
    if (on_damage == OnDamage::kKeepSamples && has_shot) return;
    if (on_damage == OnDamage::kRefuse || frame_count_ == 0) throw damage_error(damage, frame_count_);
    keep_whole_frames();
  }
}

// Walks the headers of the chunks after `chunk`, and with `verify` checks their contents too.
void CacheReader::index_frames(Chunk chunk, bool verify) {
  const std::int64_t samples = sample_count(shot_.timing);
  for (chunk = chunks_.after(chunk); chunk.header.kind != ChunkKind::kEnd; chunk = chunks_.after(chunk)) {
    const bool is_key = chunk.header.kind == ChunkKind::kKeyFrames;
    if (!is_key && chunk.header.kind != ChunkKind::kNextFrames) continue;  // of a later version
    if (chunk.header.frames == 0 || (!is_key && index_.empty())) throw CacheDamage("a chunk is out of place");
    if (chunk.header.frames > kMostFramesInChunk) throw CacheDamage("a chunk has too many frames");
    if (chunk.header.frames > samples - frame_count_) throw CacheDamage("it has more frames than its shot");
    if (verify) chunks_.contents(chunk);
    index_.push_back({chunk, frame_count_, is_key ? index_.size() : index_.back().key});
    frame_count_ += chunk.header.frames;
  }
  chunks_.contents(chunk);
  if (frame_count_ != samples) throw CacheDamage("it has fewer frames than its shot");
  if (chunk.end() != chunks_.file_size()) throw CacheDamage("there are extra bytes after its end");
}

void CacheReader::keep_whole_frames() {
  const std::int64_t first = written_frames(shot_.timing).first;
  shot_.timing = narrowed(shot_.timing, {first, first + (frame_count_ - 1) / shot_.timing.samples_per_frame});
  frame_count_ = sample_count(shot_.timing);
}

std::optional<FrameRange> CacheReader::whole_frames_at_end() {
  std::int64_t first_sample = frame_count_;
  try {
    for (std::size_t index = index_.size(); index-- > 0;) {
      chunks_.contents(index_[index].chunk);
      if (index_[index].key == index) first_sample = index_[index].first_sample;
    }
  } catch (const CacheDamage&) {
  }
  if (first_sample == frame_count_) return std::nullopt;
  const FrameRange all = written_frames(shot_.timing);
  const std::int64_t samples_per_frame = shot_.timing.samples_per_frame;
  return FrameRange{all.first + (first_sample + samples_per_frame - 1) / samples_per_frame, all.last};
}

Frame CacheReader::read(std::int64_t sample) {
  if (sample < 0 || sample >= frame_count_)
    throw InputError(path_.string() + " has no sample " + std::to_string(sample));
  const std::size_t key = std::ranges::upper_bound(index_, sample, {}, &FrameChunk::first_sample)[-1].key;
  try {
    if (!loaded_ || index_[*loaded_].key != key || sample < next_sample_) load(key);
    while (next_sample_ < sample) decode_next();
    Frame frame = decode_next();
    frame.bodies = bodies_;
    frame.deformables = points_.deformables;
    frame.particles = points_.particles;
    return frame;
  } catch (const CacheDamage& damage) {
    loaded_.reset();
    throw damage_error(damage, next_sample_);
  }
}

void CacheReader::load(std::size_t index) {
  next_sample_ = index_[index].first_sample;
  contents_ = chunks_.contents(index_[index].chunk);
  decoded_bytes_ = 0;
  loaded_ = index;
  if (index_[index].key != index) return;
  bodies_.assign(shot_.bodies.size(), {});
  points_ = {};
}

// The next frame, with its bodies left in bodies_ and its points in points_.
Frame CacheReader::decode_next() {
  const FrameChunk& current = index_[*loaded_];
  if (next_sample_ == current.first_sample + current.chunk.header.frames) load(*loaded_ + 1);
  std::string_view rest = std::string_view(contents_).substr(decoded_bytes_);
  Record record = Record::parse(rest);
  take_points(record, shot_, points_);
  AirSample air = take_air(record, shot_);
  Frame frame = frame_from(std::move(record), bodies_, shot_);
  frame.air = std::move(air);
  decoded_bytes_ = contents_.size() - rest.size();
  ++next_sample_;
  return frame;
}

std::string CacheReader::damage_text(const CacheDamage& damage) const {
  return path_.string() + ": the cache is damaged or truncated: " + damage.what();
}

// `sample` is the first that cannot be read.
InputError CacheReader::damage_error(const CacheDamage& damage, std::int64_t sample) const {
  std::string text = damage_text(damage) + "; bake it again";
  if (sample > 0) {
    text += ", or keep the frames up to " + rounded_text(sample_time(shot_.timing, sample - 1).frame, 10) +
            " with kiln export --salvage";
  }
  return InputError{text};
}

}  // namespace kiln
