#include "io/export/volume/vdb_file.h"

#include <dlfcn.h>

#include "core/base/error.h"
#include "core/scene/keywords.h"
#include "core/scene/particles.h"
#include "io/platform/digest.h"
#include "io/platform/process.h"

namespace kiln {
namespace {

constexpr const char* kVdbModule = "kiln-vdb.so";

// Readers take files with one UUID for the same file, so it is made from the contents.
void replace_random_uuid(std::string& file) {
  constexpr std::size_t kStart = 21, kLength = 36;
  Digest digest;
  digest.add(std::string_view(file).substr(kStart + kLength));
  std::string uuid = digest.text();
  digest.add(uuid);
  uuid += digest.text();
  for (const std::size_t dash : {8, 13, 18, 23}) {
    if (file[kStart + dash] != '-') throw RunError("this OpenVDB writes an unknown header; build kiln with OpenVDB 10");
    uuid.insert(dash, "-");
  }
  file.replace(kStart, kLength, uuid);
}

}  // namespace

VdbEncoder::VdbEncoder(const std::filesystem::path& output) {
  std::filesystem::path module = own_folder() / kVdbModule;
  if (std::error_code ignored; !std::filesystem::exists(module, ignored))
    module = (own_folder() / KILN_TO_LIBRARIES / kVdbModule).lexically_normal();
  // It stays loaded, since OpenVDB keeps registries of its types.
  if (void* const handle = dlopen(module.c_str(), RTLD_LAZY | RTLD_LOCAL))
    encode_ = reinterpret_cast<decltype(encode_)>(dlsym(handle, "kiln_encode_vdb"));
  if (encode_ != nullptr) return;
  const std::string reason = dlerror();
  throw InputError("cannot write " + output.string() + ": " + reason + "; install OpenVDB, and keep " + kVdbModule +
                   " beside kiln or libkiln");
}

std::string VdbEncoder::file_of(const Shot& shot, const Frame& frame) const {
  std::string file;
  encode_(
      {&frame.air, kAirTemperature, shot.timing.time_scale, frame.when.frame, word_for(shot.unit), word_for(shot.up)},
      file);
  replace_random_uuid(file);
  return file;
}

}  // namespace kiln
