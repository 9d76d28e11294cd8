#include "io/scene/misplaced_key.h"

#include <algorithm>

namespace kiln {
namespace {

bool takes_key(const Form& form, std::string_view key) { return std::ranges::count(form.names, key) > 0; }

// Adds the objects that a value of this form can be or list, if they take the key.
void find_takers(const Form& form, std::string_view key, std::vector<const Form*>& takers) {
  if (form.kind == Form::Kind::kObject && takes_key(form, key)) takers.push_back(&form);
  if (form.kind != Form::Kind::kChoice) return;
  for (const FormOf part : form.parts) find_takers(part(), key, takers);
}

// The first of the form's keys, with those of its groups, whose object takes `key`; or nothing.
std::string home_of(std::string_view key, const Form& form) {
  for (const auto& [own, inner] : form.members) {
    if (own == nullptr) {
      if (std::string home = home_of(key, inner()); !home.empty()) return home;
      continue;
    }
    std::vector<const Form*> takers;
    find_takers(inner(), key, takers);
    if (takers.empty()) continue;
    std::vector<std::string_view> types;
    for (const Form* taker : takers) {
      if (!taker->about->type.empty()) types.push_back(taker->about->type);
    }
    const std::string name = in_quotes(own->name);
    if (!types.empty()) return name + ", if that is a " + listed(types);
    return name + ", as in " + name + ": {" + in_quotes(key) + ": ...}";
  }
  return {};
}

}  // namespace

void check_for_misplaced_keys(const JsonValue& object, const Form& form, const Form* outer) {
  for (const JsonValue& member : object.members()) {
    if (takes_key(form, member.key())) continue;
    if (const std::string home = home_of(member.key(), form); !home.empty()) member.fail("this key belongs in " + home);
    if (outer != nullptr && outer != &form_of<spec::Scene>() && takes_key(*outer, member.key())) {
      member.fail("this key belongs one level up, in the " + lower_case(outer->about->title));
    }
  }
}

}  // namespace kiln
