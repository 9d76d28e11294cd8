#pragma once

#include "core/scene/settle_settings.h"
#include "io/scene/scene_context.h"

namespace kiln {

inline constexpr Range kStabilityMarginRange{0, 30};

// The "settle" of a scene whose bodies have been read.
SettleSettings read_settle(const JsonValue& root, const SceneContext& context);

}  // namespace kiln
