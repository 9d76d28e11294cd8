// Output files that appear whole or not at all.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

// Looking for them takes a pass over the folder, which one file can make for all that belong with it.
enum class AbandonedParts : std::uint8_t { kRemove, kLeave };

// A buffered file that is written beside its target as a "part", .NAME.PID-N.part, and then renamed. Unless it is
// committed, it is removed and the target stays as it was. The writer holds a lock on the part until then, so a part
// that is not locked was abandoned by a program that was killed. A target that is a pipe or a device is written
// directly.
class AtomicFile {
 public:
  // Throws InputError if no file can be made there.
  explicit AtomicFile(std::filesystem::path path, AbandonedParts abandoned = AbandonedParts::kRemove);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return size_; }   // bytes written so far
  bool is_direct() const { return is_direct_; }  // a pipe or a device

  // These throw RunError if the system fails, as on a full disk.
  void write(std::string_view bytes);
  void sync();     // brings all that was written to the disk
  void publish();  // puts the file in the target's place as it stands, and lets it go on growing there
  void commit();   // syncs, publishes and closes it, after which a power cut cannot lose it

  // Another program may fill the part in place of `write`, unless the file is direct. It must not replace the part.
  const std::string& part() const { return temporary_; }
  void take_part_as_written();

  // Commits it, but leaves the syncing of its folder to `last` if they share one. `last` must be committed later.
  void commit_before(const AtomicFile& last);

  // Gives the file up. Syncing or committing it then does nothing.
  void discard();

 private:
  void open_temporary();
  bool rename_into_place();
  void close();
  void flush();
  void write_through(std::string_view bytes);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;    // as the user gave it
  std::filesystem::path target_;  // with links followed
  std::string temporary_;         // empty once committed, and for a target that is written directly
  int descriptor_ = -1;
  bool is_direct_ = false;
  bool is_synced_ = false;
  std::string buffer_;
  std::uint64_t size_ = 0;
};

void replace_file(const std::filesystem::path& path, std::string_view text);

// Makes a folder and any above it that are missing, so that a power cut cannot lose them. Throws InputError.
void make_folder(const std::filesystem::path& folder);

// Removes the abandoned parts of `path` and of the files that are named after it. For shot.ply those are its side
// files, shot.ply.* and .shot.ply.*, and its sequences, shot.*.ply. On a file system with no locks it removes nothing.
void remove_abandoned_parts(const std::filesystem::path& path);

// The outputs of one command. None replaces an earlier file until all are written.
class OutputFiles {
 public:
  OutputFiles() = default;
  explicit OutputFiles(std::vector<std::filesystem::path> inputs) : inputs_(std::move(inputs)) {}  // to protect

  // Makes `open` refuse this file, so that a slip cannot overwrite an input.
  void protect(const std::filesystem::path& input) { inputs_.push_back(input); }

  // Throws InputError if the path leads to an input or an output.
  void check_unclaimed(const std::filesystem::path& path) const;

  AtomicFile& open(const std::filesystem::path& path);
  void commit();

  void discard_all_but(const AtomicFile* kept) {
    for (AtomicFile& file : files_) {
      if (&file != kept) file.discard();
    }
  }

  const std::deque<AtomicFile>& files() const { return files_; }

 private:
  std::vector<std::filesystem::path> inputs_;
  std::deque<AtomicFile> files_;
};

}  // namespace kiln
