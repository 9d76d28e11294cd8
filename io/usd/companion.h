// Runs kiln-usd. OpenUSD stays out of kiln's own process, so that kiln needs none, and a studio can use its own build.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/platform/descriptor.h"

namespace kiln {

// One run of it. Its members throw InputError if the file is at fault or there is no fitting companion, and RunError if
// the companion fails.
class UsdCompanion {
 public:
  // The arguments follow the protocol's version. `subject` is the file that messages name.
  UsdCompanion(const std::filesystem::path& subject, const std::vector<std::string>& arguments);
  ~UsdCompanion();  // ends it, if it has not finished
  UsdCompanion(const UsdCompanion&) = delete;
  UsdCompanion& operator=(const UsdCompanion&) = delete;

  void send(std::string_view bytes);  // to its standard input
  std::string finish();               // waits for it, and gives what it printed

 private:
  int wait();

  std::string subject_, program_;
  Descriptor output_, errors_;
  std::optional<Descriptor> input_;
  pid_t process_ = -1;
};

// Someone else's words as one line of a message, which cannot steer a terminal.
std::string one_line(const std::string& text);

}  // namespace kiln
