// Other programs, and this one's place in the system.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace kiln {

// Descriptors for a new process, or -1 to leave things as they are.
struct Inheritance {
  int output = -1, errors = -1;
  int lock = -1;  // is held for as long as the process lives
  int input = -1;
};

inline constexpr int kCannotStart = 127;  // the exit status, as from a shell

// Runs a program with no shell between. It gets SIGTERM if this one dies.
pid_t start_process(const std::vector<std::string>& words, const Inheritance& inheritance);

std::filesystem::path own_program();

// That of the program, or of libkiln if another program has loaded it.
std::filesystem::path own_folder();
}  // namespace kiln
