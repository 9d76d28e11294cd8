#include "io/usd/companion.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/platform/encoding.h"
#include "io/platform/process.h"
#include "io/usd/protocol.h"

namespace kiln {
namespace {

constexpr const char* kCompanionName = "kiln-usd";
constexpr const char* kCompanionVariable = "KILN_USD";
constexpr const char* kHowToBuild = "run scripts/build-usd in the folder of kiln's source";
constexpr std::size_t kLongestCause = 2000;  // bytes

// A bare name is looked for on the PATH.
std::string companion_program() {
  const char* chosen = std::getenv(kCompanionVariable);
  if (chosen != nullptr && *chosen != '\0') return chosen;
  const std::filesystem::path beside = own_folder() / kCompanionName;
  return access(beside.c_str(), X_OK) == 0 ? beside.string() : kCompanionName;
}

[[noreturn]] void fail_to_run() { throw RunError(std::string("cannot run kiln-usd: ") + std::strerror(errno)); }

// Takes in one of the companion's outputs. Unlike a pipe it never fills, so nothing need read it meanwhile.
int new_capture() {
  const int descriptor = memfd_create(kCompanionName, MFD_CLOEXEC);
  if (descriptor < 0) fail_to_run();
  return descriptor;
}

std::string captured(const Descriptor& capture) {
  std::string all(lseek(capture.number(), 0, SEEK_END), '\0');
  for (std::size_t done = 0; done < all.size();) {
    const ssize_t count = pread(capture.number(), &all[done], all.size() - done, static_cast<off_t>(done));
    if (count <= 0) fail_to_run();
    done += count;
  }
  return all;
}

[[noreturn]] void explain_failure(const std::string& subject, const std::string& program, int status,
                                  const std::string& cause) {
  const std::string detail = cause.empty() ? "" : " (" + cause + ")";
  if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    const char* advice = signal == SIGKILL ? "; it may have run out of memory"
                                           : "; if usdchecker cannot read an input either, export that again";
    if (signal == SIGINT || signal == SIGTERM) throw RunError(subject + ": " + program + " was interrupted");
    throw RunError(subject + ": " + program + " crashed: " + strsignal(signal) + detail + advice);
  }
  switch (WEXITSTATUS(status)) {
    case kUsdBadInput: throw InputError(subject + ": " + cause);
    case kUsdFailed: throw RunError(subject + ": " + program + " failed: " + cause);
    case kUsdOtherProtocol:
      throw InputError(subject + ": " + program + " was built for another version of kiln" + detail + "; " +
                       kHowToBuild);
    case kCannotStart:
      throw InputError(subject + ": reading USD and writing binary USD take the program kiln-usd, and " +
                       in_quotes(program) + " cannot be started" + detail + "; " + kHowToBuild + ", or set " +
                       kCompanionVariable + " to your own build of it");
    default:
      throw RunError(subject + ": " + program + " failed with status " + std::to_string(WEXITSTATUS(status)) + detail);
  }
}

}  // namespace

std::string one_line(const std::string& text) {
  std::string line;
  for (const char c : valid_utf8(text.substr(0, kLongestCause))) {
    const bool is_blank = static_cast<unsigned char>(c) <= ' ' || c == 0x7f;
    if (!is_blank || !line.ends_with(' ')) line += is_blank ? ' ' : c;
  }
  return std::string(trimmed(line));
}

UsdCompanion::UsdCompanion(const std::filesystem::path& subject, const std::vector<std::string>& arguments)
    : subject_(subject.string()), program_(companion_program()), output_(new_capture()), errors_(new_capture()) {
  // Unlike a pipe, a socket can be written with no SIGPIPE if the companion has died.
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail_to_run();
  input_.emplace(ends[0]);
  const Descriptor theirs(ends[1]);
  std::vector<std::string> words{program_, kUsdProtocol};
  words.insert(words.end(), arguments.begin(), arguments.end());
  process_ = start_process(words, {.output = output_.number(), .errors = errors_.number(), .input = theirs.number()});
}

UsdCompanion::~UsdCompanion() {
  if (process_ < 0) return;
  kill(process_, SIGKILL);
  wait();
}

int UsdCompanion::wait() {
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  process_ = -1;
  return status;
}

void UsdCompanion::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(input_->number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count > 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      finish();  // which throws its cause
      throw RunError(subject_ + ": " + program_ + " ended too soon; " + kHowToBuild);
    }
  }
}

std::string UsdCompanion::finish() {
  shutdown(input_->number(), SHUT_WR);
  if (const int status = wait(); status != 0) explain_failure(subject_, program_, status, one_line(captured(errors_)));
  return captured(output_);
}

}  // namespace kiln
