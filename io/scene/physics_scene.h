// A USD or glTF file with physics, where a scene is expected. It stands for a scene that imports it.
#pragma once

#include <filesystem>

#include "core/scene/mesh_file.h"

namespace kiln {

bool is_physics_scene(const std::filesystem::path& file);  // by its extension

// That scene's JSON. With `model`, it has the file's unit, axes and gravity, and with `takes_times` its length too.
std::string physics_scene_text(const std::filesystem::path& file, const MeshFile* model, bool takes_times);

// For a mesh file with no physics: the scene that it needs, as a message.
std::string scene_needed_text(const std::filesystem::path& file, const MeshFile& model);

}  // namespace kiln
