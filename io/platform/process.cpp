#include "io/platform/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "core/base/error.h"

namespace kiln {

pid_t start_process(const std::vector<std::string>& words, const Inheritance& inheritance) {
  std::vector<char*> line(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) line[i] = const_cast<char*>(words[i].c_str());
  // A signal must not reach the copy of this program's handler, which would swallow it.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t parent = getpid(), process = fork();
  if (process != 0) {
    const std::string reason = std::strerror(errno);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (process < 0) throw RunError("cannot start " + words[0] + ": " + reason);
    return process;
  }
  std::signal(SIGTERM, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (inheritance.input >= 0) dup2(inheritance.input, STDIN_FILENO);
  if (inheritance.output >= 0) dup2(inheritance.output, STDOUT_FILENO);
  if (inheritance.errors >= 0) dup2(inheritance.errors, STDERR_FILENO);
  if (inheritance.lock >= 0) fcntl(inheritance.lock, F_SETFD, 0);
  if (getppid() == parent) execvp(line[0], line.data());
  _exit(kCannotStart);
}

std::filesystem::path own_program() {
  static const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

std::filesystem::path own_folder() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const bool is_library = object != nullptr && *object->l_name != '\0';
  return (is_library ? std::filesystem::weakly_canonical(object->l_name) : own_program()).parent_path();
}

}  // namespace kiln
