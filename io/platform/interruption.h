// Removes unfinished files when a signal ends the program.
#pragma once

namespace kiln {

// From now on SIGINT, SIGTERM and SIGHUP remove the listed files before they take their usual course.
void clean_up_on_interruption();

// Lists a file and takes it off the list again. The same pointer goes to both, and stays valid in between.
void remove_on_interruption(const char* path);
void keep_on_interruption(const char* path);

// While one of these lives, those signals wait.
class DeferredInterruption {
 public:
  DeferredInterruption();
  ~DeferredInterruption();
  DeferredInterruption(const DeferredInterruption&) = delete;
  DeferredInterruption& operator=(const DeferredInterruption&) = delete;
};

// While one of these lives, those signals wait for the program to save its work, unless one comes again over a second
// later. One that waited takes its course when this is destroyed.
class PoliteInterruption {
 public:
  // With `last_words`, which are for standard error, a signal waits less than a second for the saving to begin.
  explicit PoliteInterruption(const char* last_words = nullptr);
  ~PoliteInterruption();
  PoliteInterruption(const PoliteInterruption&) = delete;
  PoliteInterruption& operator=(const PoliteInterruption&) = delete;

  static bool is_waiting();

  // While one of these lives, a signal waits for as long as it takes.
  struct Saving {
    Saving();
    ~Saving();
  };
};

}  // namespace kiln
