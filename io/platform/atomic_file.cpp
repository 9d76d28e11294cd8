#include "io/platform/atomic_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/platform/descriptor.h"
#include "io/platform/interruption.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBufferSize = std::size_t{1} << 18;
constexpr std::size_t kLongestStem = 200;  // leaves room for a suffix within the system's 255 bytes
constexpr int kMostLinks = 40;

// Where a path leads, whether or not a file is there yet.
fs::path resolved(fs::path path) {
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  const fs::path canonical = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : canonical;
}

// NAME, if `name` is .NAME.PID-N.part, and otherwise nothing.
std::string target_of_part(const std::string& name) {
  const fs::path path = name;
  if (!name.starts_with('.') || path.extension() != ".part") return {};
  const std::string writer = path.stem().extension().string();
  const std::size_t dash = writer.find('-');
  const bool is_numbered = dash != std::string::npos && parse_number<unsigned>(writer.substr(1, dash - 1)) &&
                           parse_number<unsigned>(writer.substr(dash + 1));
  return is_numbered ? path.stem().stem().string().substr(1) : "";
}

bool is_named_after(const std::string& name, const fs::path& output) {
  const std::string whole = output.filename().string();
  const auto begins = [&](const std::string& start) { return name.starts_with(start.substr(0, kLongestStem)); };
  const bool has_extension = name.size() == kLongestStem || name.ends_with(output.extension().string());
  return name == whole || begins(whole + ".") || begins("." + whole + ".") ||
         (has_extension && begins(output.stem().string() + "."));
}

// A part can be renamed or removed between its opening and its locking.
bool is_still_at(int descriptor, const char* path) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && lstat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

// A new name is on the disk only once its folder is. Some folders cannot be read, and some file systems cannot sync
// one, and neither is a failure.
void sync_folder(const fs::path& folder) {
  const Descriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (opened.number() < 0 || fsync(opened.number()) == 0 || errno == EINVAL || errno == ENOTSUP) return;
  const std::string reason = std::strerror(errno);
  throw RunError("cannot write the folder " + folder.string() + " to the disk: " + reason);
}

[[noreturn]] void refuse(const fs::path& path, const std::string& reason) {
  throw InputError("cannot write " + path.string() + ": " + reason);
}

}  // namespace

AtomicFile::AtomicFile(fs::path path, AbandonedParts abandoned) : path_(std::move(path)), target_(resolved(path_)) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (fs::is_directory(status) || !path_.has_filename()) refuse(path_, "it is a folder; give a file's name");
  if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) refuse(path_, std::strerror(errno));
  if (fs::is_other(status)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) refuse(path_, std::strerror(errno));
    is_direct_ = true;
    return;
  }
  if (abandoned == AbandonedParts::kRemove) remove_abandoned_parts(path_);
  open_temporary();
  if (fs::exists(status)) fs::permissions(temporary_, status.permissions(), ignored);
}

AtomicFile::~AtomicFile() { discard(); }

void AtomicFile::discard() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  keep_on_interruption(temporary_.c_str());
  temporary_.clear();
}

void AtomicFile::open_temporary() {
  const std::string stem = "." + target_.filename().string().substr(0, kLongestStem) + "." + std::to_string(getpid());
  const DeferredInterruption until_registered;
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    temporary_ = (target_.parent_path() / (stem + "-" + std::to_string(attempt) + ".part")).string();
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ >= 0) {
      // Until it is locked, another program may take it for abandoned.
      const bool is_contested = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
      if (is_contested || access(temporary_.c_str(), F_OK) != 0) ::close(std::exchange(descriptor_, -1));
      continue;
    }
    if (errno == EEXIST) continue;
    if (errno == ENOENT) refuse(path_, "the folder " + path_.parent_path().string() + " does not exist; make it first");
    if (errno == ENOSPC || errno == EDQUOT || errno == EIO) fail();
    refuse(path_, std::strerror(errno));
  }
  remove_on_interruption(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  size_ += bytes.size();
  is_synced_ = false;
  if (buffer_.size() + bytes.size() <= kBufferSize) {
    buffer_ += bytes;
    return;
  }
  flush();
  write_through(bytes);
}

void AtomicFile::take_part_as_written() {
  if (!is_still_at(descriptor_, temporary_.c_str()))
    throw RunError("cannot write " + path_.string() + ": its unfinished file was replaced or removed");
  size_ = lseek(descriptor_, 0, SEEK_END);
  is_synced_ = false;
}

void AtomicFile::write_through(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::flush() {
  write_through(buffer_);
  buffer_.clear();
}

void AtomicFile::sync() {
  if (descriptor_ < 0 || is_synced_) return;
  flush();
  if (!is_direct_ && fsync(descriptor_) != 0 && errno != EINVAL) fail();
  is_synced_ = true;
}

// Returns false if there was nothing to rename.
bool AtomicFile::rename_into_place() {
  if (temporary_.empty()) return false;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  keep_on_interruption(temporary_.c_str());
  temporary_.clear();
  return true;
}

// This gives up the lock, so it comes after the rename.
void AtomicFile::close() {
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void AtomicFile::publish() {
  sync();
  if (rename_into_place()) sync_folder(target_.parent_path());
}

void AtomicFile::commit() {
  publish();
  close();
}

void AtomicFile::commit_before(const AtomicFile& last) {
  if (&last != this && !last.temporary_.empty() && last.target_.parent_path() == target_.parent_path()) {
    sync();
    rename_into_place();
  }
  commit();
}

void AtomicFile::fail() const {
  const std::string reason = std::strerror(errno);
  throw RunError("cannot write " + path_.string() + ": " + reason);
}

void replace_file(const fs::path& path, std::string_view text) {
  AtomicFile file(path);
  file.write(text);
  file.commit();
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  if (folder.empty() || fs::is_directory(folder, error)) return;
  make_folder(folder.parent_path());
  fs::create_directory(folder, error);
  if (error) throw InputError("cannot make the folder " + folder.string() + ": " + error.message());
  sync_folder(folder / "..");
}

void remove_abandoned_parts(const fs::path& path) {
  const auto remove_beside = [](const fs::path& output) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(output.parent_path(), ignored)) {
      const fs::path& part = entry.path();
      if (!is_named_after(target_of_part(part.filename()), output) || !entry.is_regular_file(ignored)) continue;
      const Descriptor file(::open(part.c_str(), O_WRONLY | O_NOFOLLOW | O_CLOEXEC));  // NFS locks only for writers
      if (flock(file.number(), LOCK_EX | LOCK_NB) == 0 && is_still_at(file.number(), part.c_str()))
        unlink(part.c_str());
    }
  };
  remove_beside(resolved(path));
  // The files that are named after a link lie beside the link.
  if (std::error_code ignored; fs::is_symlink(path, ignored)) remove_beside(fs::absolute(path));
}

void OutputFiles::check_unclaimed(const fs::path& path) const {
  const fs::path target = resolved(path);
  for (const fs::path& input : inputs_) {
    if (resolved(input) == target) refuse(path, "it is an input of this command; choose another name");
  }
  for (const AtomicFile& file : files_) {
    if (resolved(file.path()) == target) refuse(path, "two outputs have this name; give each its own");
  }
}

AtomicFile& OutputFiles::open(const fs::path& path) {
  check_unclaimed(path);
  return files_.emplace_back(path);
}

void OutputFiles::commit() {
  for (AtomicFile& file : files_) file.sync();
  const DeferredInterruption until_all_are_in_place;
  for (AtomicFile& file : files_) file.commit_before(files_.back());
}

}  // namespace kiln
