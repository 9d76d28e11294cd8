// What a wedge needs of the system: locks, other processes and small files.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace kiln::cli {

// An open file, which other programs do not inherit.
class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags);  // makes the file; throws RunError
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }

 private:
  int number_;
};

// The right to write in a folder. The system takes it back when its holders end, however they end. On a file system
// with no locks, everyone gets it.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);  // not yet taken

  bool try_taking();
  void take();
  int descriptor() const { return file_.number(); }

  static bool is_taken(const std::filesystem::path& folder);

 private:
  Descriptor file_;
};

// Descriptors for a new process, or -1 to leave things as they are.
struct Inheritance {
  int output = -1, errors = -1;
  int lock = -1;  // is held for as long as the process lives
};

inline constexpr int kCannotStart = 127;  // the exit status, as from a shell

// Runs a program with no shell between. It gets SIGTERM if this one dies.
pid_t start_process(const std::vector<std::string>& words, const Inheritance& inheritance);

std::filesystem::path own_program();
int usable_cores();

void replace_file(const std::filesystem::path& path, std::string_view text);

// From `offset` on; nothing if the file cannot be read.
std::string text_of_file(const std::filesystem::path& path, std::size_t offset = 0);

}  // namespace kiln::cli
