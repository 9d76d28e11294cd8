// Runs the built program in a folder of its own, as a user would.
#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "tests/support/scratch_folder.h"

namespace kiln {

struct Outcome {
  int status = 0;  // as a shell gives it: 128 and the signal's number, if one ended the program
  std::string out, err;
};

using CsvRow = std::vector<std::string>;
enum Column { kFrame, kTime, kBody, kPx, kPy, kAsleep = 16 };

class ProgramTest : public testing::Test {
 protected:
  using Arguments = std::vector<std::string>;

  Outcome kiln(const Arguments& arguments) { return wait_for(start(arguments)); }
  pid_t start(const Arguments& arguments);
  Outcome wait_for(pid_t process);

  // Of a file whose fields need no quotes, with its header first.
  std::vector<CsvRow> csv(const std::string& name) const;

  ScratchFolder folder;
  std::map<std::string, std::string> environment;  // beyond the test's own
  std::size_t largest_file = 0;                    // in bytes, if the program is to meet something like a full disk

 private:
  ScratchFolder streams_;
};

}  // namespace kiln
