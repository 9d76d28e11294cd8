#include "cli/allocator.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace kiln::cli {

// glibc comes to keep blocks of up to 32 MB in its heap, where the arrays of a growing island leave holes: a tenth of
// a large pile's memory. Mapping each block apart costs page faults, so smaller scenes are left alone.
void tune_allocator([[maybe_unused]] const SceneDescription& scene) {
#ifdef __GLIBC__
  constexpr std::size_t kManyBodies = 20'000;
  if (scene.bodies.size() < kManyBodies) return;
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}

}  // namespace kiln::cli
