#include "io/jobs/wedge/local_bakes.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <deque>
#include <fstream>
#include <list>
#include <set>
#include <thread>
#include <utility>

#include "core/text/text.h"
#include "io/jobs/resume/checkpoint_store.h"
#include "io/jobs/wedge/collecting.h"
#include "io/jobs/wedge/variation.h"
#include "io/platform/cores.h"
#include "io/platform/descriptor.h"
#include "io/platform/input_file.h"
#include "io/platform/interruption.h"
#include "io/platform/process.h"
#include "io/platform/shell_words.h"

namespace kiln {
namespace {

constexpr std::chrono::milliseconds kPollInterval{10};

struct BakeProcess {
  std::size_t index = 0;
  std::unique_ptr<FolderLock> lock;
  pid_t id = 0;
  std::size_t log_start = 0, log_shown = 0;  // places in the log, which also holds earlier tries
  Stopwatch clock;
};

bool was_told_to_stop(int status) {
  return WIFSIGNALED(status) &&
         (WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGHUP);
}

std::string failure_text(int status, const std::string& log) {
  constexpr std::string_view kPrefix = "\nerror: ";
  if (WIFSIGNALED(status)) {
    return "the bake was ended by signal " + std::to_string(WTERMSIG(status)) +
           (WTERMSIG(status) == SIGKILL ? ", as when memory runs out" : "");
  }
  const std::string lines = "\n" + log;
  const std::size_t at = lines.rfind(kPrefix);
  if (at == std::string::npos) return "the bake ended with status " + std::to_string(WEXITSTATUS(status));
  return lines.substr(0, lines.find_last_not_of('\n') + 1).substr(at + kPrefix.size());
}

class BakePool {
 public:
  BakePool(const Wedge& wedge, const std::vector<std::size_t>& indices, const WedgeBakeOptions& options,
           Listener& listener)
      : wedge_(wedge),
        options_(options),
        listener_(listener),
        total_(indices.size()),
        queue_(indices.begin(), indices.end()) {}

  ExitStatus run() {
    const PoliteInterruption until_the_bakes_have_saved;
    listener_.begin_stage({.name = "baking", .reports_itself = true});
    while (!running_.empty() || !queue_.empty()) {
      if (PoliteInterruption::is_waiting()) stop();
      while (std::ssize(running_) < options_.jobs && !PoliteInterruption::is_waiting() && start_next()) continue;
      std::this_thread::sleep_for(kPollInterval);
      running_.remove_if([&](BakeProcess& bake) { return has_exited(bake); });
      if (total_ == 1) continue;
      listener_.progress(static_cast<double>(ended_) / static_cast<double>(total_),
                         [&] { return std::to_string(running_.size()) + " running"; });
    }
    if (is_stopping_) listener_.warning("stopped; go on with: kiln wedge " + shell_path(wedge_.folder));
    return worst_;
  }

 private:
  std::string title(std::size_t index) const {
    return "variation " + std::to_string(index) + " (" + wedge_.name(index) + ")";
  }

  void stop() {
    if (std::exchange(is_stopping_, true)) return;
    queue_.clear();
    for (const BakeProcess& bake : running_) kill(bake.id, SIGTERM);
  }

  // Returns false if there is none that is free.
  bool start_next() {
    for (auto next = queue_.begin(); next != queue_.end(); ++next) {
      const std::size_t index = *next;
      make_folder(wedge_.folder_of(index));
      auto lock = std::make_unique<FolderLock>(wedge_.folder_of(index));
      if (!lock->try_taking()) {
        if (held_elsewhere_.insert(index).second)
          listener_.info(title(index) + " is being baked elsewhere; waiting for it");
        continue;
      }
      queue_.erase(next);
      if (is_up_to_date(wedge_, index)) {
        log_end(index, "was baked elsewhere");
      } else {
        start(index, std::move(lock));
      }
      return true;
    }
    return false;
  }

  void start(std::size_t index, std::unique_ptr<FolderLock> lock) {
    const std::filesystem::path folder = wedge_.folder_of(index), log = folder / kVariationLog;
    mark_uncollected(wedge_);
    std::filesystem::remove(folder / kVariationError);
    std::vector<std::string> words =
        bake_command_line(wedge_, index, options_.program ? *options_.program : own_program());
    words.insert(words.end(), {"--threads", std::to_string(options_.threads), "--checkpoint-every",
                               number_text(options_.checkpoint_interval)});
    const Descriptor output(log, O_WRONLY | O_APPEND);
    std::ofstream(log, std::ios::app) << "$ " << shell_line(words) << '\n';
    const std::size_t log_size = std::filesystem::file_size(log);
    const pid_t id = start_process(words, {output.number(), output.number(), lock->descriptor()});
    running_.push_back({index, std::move(lock), id, log_size, log_size});
  }

  // A lone bake's log is shown as it grows, since a farm manager keeps only what its task prints.
  void show_log(BakeProcess& bake) const {
    const std::string text = text_of_file(wedge_.folder_of(bake.index) / kVariationLog, bake.log_shown);
    const std::size_t end = text.rfind('\n');
    if (end == std::string::npos) return;
    listener_.info(text.substr(0, end));
    bake.log_shown += end + 1;
  }

  bool has_exited(BakeProcess& bake) {
    int status = 0;
    const bool has_exited = waitpid(bake.id, &status, WNOHANG) != 0;
    if (total_ == 1) show_log(bake);
    if (has_exited) record_end(bake, status);
    return has_exited;
  }

  void record_end(const BakeProcess& bake, int status) {
    const std::filesystem::path folder = wedge_.folder_of(bake.index);
    mark_uncollected(wedge_);  // again, as a collector may have taken the first note away
    const auto exited_with = [&](ExitStatus code) {
      return WIFEXITED(status) && WEXITSTATUS(status) == static_cast<int>(code);
    };
    if (exited_with(ExitStatus::kDone) || exited_with(ExitStatus::kCheckFailed)) {
      remove_checkpoint(checkpoint_of(wedge_, bake.index));
      log_end(bake.index, "took " + duration_text(bake.clock.seconds()));
      return;
    }
    worst_ = std::max(worst_, exited_with(ExitStatus::kBadInput) ? ExitStatus::kBadInput : ExitStatus::kRunFailed);
    if (was_told_to_stop(status)) {
      log_end(bake.index, "was stopped");
      return;
    }
    const std::string error = failure_text(status, text_of_file(folder / kVariationLog, bake.log_start));
    ++ended_;
    listener_.error(title(bake.index) + " failed: " + error);
    replace_file(folder / kVariationError, error + "\n");
  }

  void log_end(std::size_t index, const std::string& how) {
    listener_.info("[" + std::to_string(++ended_) + "/" + std::to_string(total_) + "] " + title(index) + " " + how);
  }

  const Wedge& wedge_;
  const WedgeBakeOptions& options_;
  Listener& listener_;
  std::size_t total_, ended_ = 0;
  std::deque<std::size_t> queue_;
  std::list<BakeProcess> running_;
  std::set<std::size_t> held_elsewhere_;
  bool is_stopping_ = false;
  ExitStatus worst_ = ExitStatus::kDone;
};

}  // namespace

ExitStatus bake_variations(const Wedge& wedge, std::vector<std::size_t> indices, WedgeBakeOptions options,
                           Listener& listener) {
  std::erase_if(indices, [&](std::size_t index) { return is_up_to_date(wedge, index); });
  if (indices.empty()) {
    listener.info("nothing to bake: every output is up to date");
    return ExitStatus::kDone;
  }
  const int cores = usable_cores();
  if (options.jobs == 0) options.jobs = std::max(1, cores / std::max(1, options.threads));
  options.jobs = std::min(options.jobs, static_cast<int>(indices.size()));
  if (options.threads == 0) options.threads = std::max(1, cores / options.jobs);
  listener.info("baking " + std::to_string(indices.size()) + " of " +
                counted(static_cast<std::int64_t>(wedge.size()), "variation") + ", " + std::to_string(options.jobs) +
                " at a time, each on " + counted(options.threads, "thread"));
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, as a farm's daemon may leave it, exit statuses are lost
  return BakePool(wedge, indices, options, listener).run();
}

}  // namespace kiln
