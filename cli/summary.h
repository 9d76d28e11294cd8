// What a run tells the person who started it.
#pragma once

#include "core/build/meshes/mesh_use.h"
#include "io/jobs/report_file.h"
#include "io/jobs/wording.h"

namespace kiln::cli {

void log_input_warnings(const std::vector<std::string>& warnings);
void log_mesh_choices(const std::vector<MeshUse>& meshes);
void log_warnings(const std::vector<Warning>& warnings, const std::map<std::string, int>& left_out,
                  const SceneDescription& scene);
void log_summary(const RunRecord& record, const SceneDescription& scene);
void log_verdict(const RunRecord& record, const SceneDescription& scene);

// "3 bodies", or "3 bodies or deformables".
std::string awake_text(std::int64_t count, bool has_deformables);

}  // namespace kiln::cli
