// A world as bytes: a signature, the engine's digest, the scene's, what the world has beside its run, that run, and a
// checksum of it all.
#include "core/world/field_lists.h"
#include "io/api/world_impl.h"
#include "io/jobs/live/input_log.h"
#include "io/jobs/resume/checkpoint_file.h"
#include "io/platform/digest.h"

namespace kiln::api {
namespace {

constexpr std::string_view kWorldSignature = "\x89KWLD\r\n\x1a";

using AddedSources = std::vector<std::pair<std::string, std::string>>;  // each body's JSON, and its digest

AddedSources sources_of(std::span<const AddedBody> added) {
  AddedSources sources;
  for (const AddedBody& body : added) sources.emplace_back(body.json, body.digest);
  return sources;
}

[[noreturn]] void refuse_bytes(const std::string& reason) { throw InputError("cannot restore the world: " + reason); }

// Builds those that the world lacks.
std::vector<AddedBody> bodies_from(const AddedSources& sources, std::span<const AddedBody> known,
                                   const Inputs& inputs) {
  std::vector<AddedBody> added;
  bool is_known = true;
  for (const auto& [json, digest] : sources) {
    is_known = is_known && added.size() < known.size() && known[added.size()].json == json;
    added.push_back(is_known ? known[added.size()] : build_added_body(json, inputs, added));
    if (added.back().digest != digest)
      refuse_bytes("the mesh of its added body " + in_quotes(added.back().name()) + " has changed since it was saved");
  }
  return added;
}

}  // namespace

std::uint64_t digest_of(std::span<const std::uint64_t> parts) {
  return checksum_of({reinterpret_cast<const char*>(parts.data()), parts.size_bytes()});
}

std::vector<std::uint64_t> World::Impl::part_digests() {
  std::vector<std::uint64_t> digests;
  run([&] { live->for_each_part([&](std::string_view bytes) { digests.push_back(checksum_of(bytes)); }); });
  digests.push_back(checksum_of(user_data));
  return digests;
}

std::vector<std::string> World::Impl::other_parts() const {
  std::vector<std::string> parts = live->other_parts();
  parts.emplace_back("the user data");
  return parts;
}

std::string World::digest() {
  const std::vector<std::uint64_t> parts = impl_->part_digests();
  Digest digest;
  digest.add({reinterpret_cast<const char*>(parts.data()), parts.size() * sizeof parts[0]});
  return digest.text();
}

const std::string& World::user_data() const { return impl_->user_data; }

void World::set_user_data(std::string bytes) {
  impl_->check_idle();
  impl_->user_data = std::move(bytes);
}

std::string World::save() {
  Impl& self = *impl_;
  std::string bytes;
  self.run([&] {
    bytes.reserve(self.last_saved_size + self.last_saved_size / 8);
    bytes += kWorldSignature;
    bytes += ArchiveWriter<CommonFields>::bytes_of(std::string(engine_digest()), self.identity, sources_of(self.added),
                                                   self.user_data);
    bytes = self.live->save(std::move(bytes));
    append_checksum(bytes);
    self.last_saved_size = bytes.size();
  });
  return bytes;
}

void World::restore(std::string_view bytes) {
  Impl& self = *impl_;
  self.check_idle();
  if (!bytes.starts_with(kWorldSignature)) refuse_bytes("these bytes are not a saved world; pass what save returned");
  const std::optional<std::string_view> whole = without_checksum(bytes);
  if (!whole || whole->size() < kWorldSignature.size()) refuse_bytes("the bytes are damaged or cut short");
  const auto work = [&] {
    std::string engine, identity, user_data;
    AddedSources sources;
    ArchiveReader<CommonFields> archive(whole->substr(kWorldSignature.size()));
    archive(engine);
    if (engine != engine_digest()) refuse_bytes("another version of kiln saved it; use that, or play its inputs again");
    archive(identity, sources, user_data);
    if (identity != self.identity)
      refuse_bytes("it is of another scene, or other settings; load the scene that it was saved from");
    const bool has_same_bodies = sources == sources_of(self.added);
    if (!has_same_bodies) self.added = bodies_from(sources, self.added, self.inputs());

    // A step that failed may have left the stepper's scratch in any state.
    const bool needs_new_run = !has_same_bodies || !self.failure.empty();
    self.failure = "its restoring was cut short";
    self.shown.reset();
    if (needs_new_run) {
      std::vector<const SceneDescription*> parts(self.added.size());
      std::ranges::transform(self.added, parts.begin(), [](const AddedBody& body) { return &body.part; });
      self.live->set_added(parts);
      self.list_names();
    }
    self.live->restore(archive.rest());
    self.user_data = std::move(user_data);
    self.failure.clear();
  };
  try {
    guarded([&] { self.team.run(std::cref(work)); });
  } catch (const UnfitSavedRun& unfit) {
    refuse_bytes(unfit.what());
  }
}

void World::write_inputs(const std::filesystem::path& file) {
  Impl& self = *impl_;
  self.run([&] {
    const std::optional<EditLog> log = self.live->log();
    if (!log) {
      throw InputError(file.string() +
                       ": this world has no log of inputs; make it with the option record, and restore " +
                       "only states that it has been in on its way here");
    }
    write_input_log(file, *log, self.added, self.live->scene(), self.inputs());
  });
}

}  // namespace kiln::api
