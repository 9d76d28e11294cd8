// The channels of a shot that say which glTF nodes and USD prims its bodies are. A shot with none has no such channel.
#pragma once

#include "core/frame/shot.h"
#include "io/cache/fields.h"

namespace kiln {

void provenance_fields(FieldWriter& writer, const Shot& shot);
void provenance_fields(FieldReader& reader, Shot& shot);  // after its bodies. Throws CacheDamage.

}  // namespace kiln
