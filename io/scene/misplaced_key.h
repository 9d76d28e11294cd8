// A key that is right, but in the wrong object: "friction" on a body, or "mass" in its shape.
#pragma once

#include "io/json/json_value.h"
#include "io/scene/form.h"

namespace kiln {

// Fails at a member of `object` that `form` does not take, but that an object in it does, or `outer`, which it is in.
void check_for_misplaced_keys(const JsonValue& object, const Form& form, const Form* outer);

}  // namespace kiln
