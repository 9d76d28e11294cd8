// kiln-usd: reads USD and writes binary USD for kiln, as io/usd/protocol.h says.
#include <pxr/base/tf/diagnosticMgr.h>
#include <pxr/base/tf/errorMark.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <mutex>

#include "io/kiln_usd/hierarchy.h"
#include "io/kiln_usd/open_stage.h"
#include "io/kiln_usd/physics_prims.h"
#include "io/kiln_usd/write_layer.h"
#include "io/usd/protocol.h"

namespace kiln::usd {
namespace {

// OpenUSD warns from many threads, so its words are sorted.
class Warnings : public pxr::TfDiagnosticMgr::Delegate {
 public:
  Warnings() { pxr::TfDiagnosticMgr::GetInstance().AddDelegate(this); }
  ~Warnings() override { pxr::TfDiagnosticMgr::GetInstance().RemoveDelegate(this); }

  void IssueError(const pxr::TfError& error) override { add(error); }
  void IssueWarning(const pxr::TfWarning& warning) override { add(warning); }
  void IssueStatus(const pxr::TfStatus& /*status*/) override {}
  void IssueFatalError(const pxr::TfCallContext& /*context*/, const std::string& message) override {
    std::cerr << message << '\n';
    _exit(kUsdFailed);
  }

  const std::set<std::string>& texts() const { return texts_; }
  void forget() { texts_.clear(); }

 private:
  void add(const pxr::TfDiagnosticBase& diagnostic) {
    const std::lock_guard lock(mutex_);
    texts_.insert(diagnostic.GetCommentary());
  }

  std::mutex mutex_;
  std::set<std::string> texts_;
};

Json read(const std::string& file, const pxr::TfToken& purpose, std::span<const std::string> variants) {
  Warnings warnings;
  const pxr::TfErrorMark errors;
  const OpenStage opened = open_stage(file, variants);
  Reading reading(opened.stage, purpose);
  warnings.forget();  // those of composition, which has been checked
  for (const pxr::SdfPath& prim : opened.unread_materials)
    reading.note(prim, "this OpenUSD cannot read MaterialX, so only --usd-layout overrides keeps its materials");
  Json reply = conventions_of(reading);
  reply["variants"] = opened.variants;
  reply["nodes"] = nodes_of(reading);
  reply["physics"] = physics_of(reading);
  reply["files"] = files_of(opened.stage);
  reading.move_tables_to(reply);
  refuse_if_any(errors, "OpenUSD cannot read all of it");
  reply["warnings"] = warnings.texts();
  return reply;
}

void send(const std::vector<std::uint8_t>& bytes, int descriptor) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = write(descriptor, &bytes[done], bytes.size() - done);
    if (count < 0) throw std::system_error(errno, std::generic_category(), "cannot write the reply");
    done += count;
  }
}

int run(const std::vector<std::string>& words) {
  if (words.size() == 1 && words[0] == "--version") {
    std::cout << "kiln-usd, protocol " << kUsdProtocol << ", OpenUSD " << PXR_MINOR_VERSION << '.' << PXR_PATCH_VERSION
              << '\n';
    return 0;
  }
  const std::string command = words.size() > 1 && words[0] == kUsdProtocol ? words[1] : "";
  if (command == "check") return 0;
  if (command == "write" && words.size() == 3) {
    setenv("USDC_USE_PREAD", "1", 0);  // or else OpenUSD would map all of the file into memory to add to it
    write_layer(stdin, words[2]);
    return 0;
  }
  if (command != "read" || words.size() < 4) {
    std::cerr << "kiln-usd is run by kiln, with protocol " << kUsdProtocol << '\n';
    return kUsdOtherProtocol;
  }
  // What a plug-in prints must not get into the reply.
  const int reply = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  send(Json::to_cbor(read(words[2], pxr::TfToken(words[3]), std::span(words).subspan(4))), reply);
  return 0;
}

}  // namespace
}  // namespace kiln::usd

int main(int count, char** words) {
  // OpenUSD's own handlers would leave a report in a temporary folder, and hide the signal from kiln.
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL}) std::signal(signal, SIG_DFL);
  try {
    return kiln::usd::run({words + 1, words + count});
  } catch (const kiln::usd::BadInput& error) {
    std::cerr << error.what() << '\n';
    return kiln::kUsdBadInput;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return kiln::kUsdFailed;
  }
}
