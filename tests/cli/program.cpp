#include "tests/cli/program.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace kiln {

pid_t ProgramTest::start(const Arguments& arguments) {
  const char* other_build = std::getenv("KILN_PROGRAM");
  std::vector<const char*> line{other_build != nullptr ? other_build : KILN_BINARY_DIR "/kiln"};
  for (const std::string& argument : arguments) line.push_back(argument.c_str());
  line.push_back(nullptr);
  const pid_t process = fork();
  if (process < 0) throw std::runtime_error("cannot start kiln");
  if (process > 0) return process;

  dup2(creat((streams_ / "out").c_str(), 0600), STDOUT_FILENO);
  dup2(creat((streams_ / "err").c_str(), 0600), STDERR_FILENO);
  std::signal(SIGINT, SIG_DFL);  // a shell ignores it in what it runs in the background
  const rlimit limit{largest_file, largest_file};
  if (largest_file > 0) setrlimit(RLIMIT_FSIZE, &limit);
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
  if (chdir(folder.path().c_str()) == 0) execv(line[0], const_cast<char* const*>(line.data()));
  _exit(127);
}

Outcome ProgramTest::wait_for(pid_t process) {
  int status = 0;
  waitpid(process, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams_.read("out"), streams_.read("err")};
}

std::vector<CsvRow> ProgramTest::csv(const std::string& name) const {
  std::vector<CsvRow> rows;
  std::istringstream lines(folder.read(name));
  for (std::string line; std::getline(lines, line);) {
    CsvRow& row = rows.emplace_back();
    std::istringstream fields(line + ",");
    for (std::string field; std::getline(fields, field, ',');) row.push_back(field);
  }
  return rows;
}

}  // namespace kiln
