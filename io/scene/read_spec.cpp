#include "io/scene/read_spec.h"

#include <algorithm>
#include <utility>

#include "core/build/values.h"
#include "io/platform/input_file.h"
#include "io/scene/misplaced_key.h"

namespace kiln {
namespace {

// Whether the value is of the right kind of JSON. `deeply` also looks at the first item of a list.
bool is_of_kind(const JsonValue& value, const Form& form, bool deeply) {
  switch (form.kind) {
    case Form::Kind::kBoolean: return value.is_boolean();
    case Form::Kind::kNumber:
    case Form::Kind::kInteger: return value.is_number();
    case Form::Kind::kText:
    case Form::Kind::kKeyword: return value.is_text();
    case Form::Kind::kList:
      return value.is_list() && (!deeply || value.size() == 0 || is_of_kind(value.item(0), form.parts[0](), false));
    case Form::Kind::kNamed:
    case Form::Kind::kObject: return value.is_object();
    case Form::Kind::kChoice: break;
  }
  return std::ranges::any_of(form.parts, [&](FormOf part) { return is_of_kind(value, part(), deeply); });
}

// As it follows "expected" in a message.
std::string expected_text(const Form& form) {
  if (&form == &form_of<spec::Moment>()) return R"(a number of seconds, or a frame such as {"frame": 1020})";
  switch (form.kind) {
    case Form::Kind::kBoolean: return "true or false";
    case Form::Kind::kNumber: return "a number";
    case Form::Kind::kInteger: return "a whole number";
    case Form::Kind::kText: return "text in double quotes";
    case Form::Kind::kKeyword: return listed(form.words);
    case Form::Kind::kList:
      if (&form == &form_of<Vec3>()) return "three numbers [x, y, z]";
      return form.length == 0 ? "a list in [ ]" : "a list of " + std::to_string(form.length) + " numbers";
    case Form::Kind::kNamed:
    case Form::Kind::kObject: return "an object in { }";
    case Form::Kind::kChoice: break;
  }
  std::vector<std::string> texts;
  for (const FormOf part : form.parts) {
    std::string text = part == form_of<spec::Name> ? "a name" : expected_text(part());
    if (std::ranges::find(texts, text) == texts.end()) texts.push_back(std::move(text));
  }
  return listed(std::vector<std::string_view>(texts.begin(), texts.end()));
}

[[noreturn]] void fail_at_form(const JsonValue& value, const Form& form, const spec::KeyInfo& key) {
  value.fail_expecting(key.written.text.empty() ? expected_text(form) : key.written.text);
}

// For a key that decides which others an object takes.
void check_spelling_of(std::string_view key, const JsonValue& object) {
  for (const JsonValue& member : object.members()) {
    if (!nearest_word(member.key(), {&key, 1}).empty())
      member.fail("unknown key; did you mean " + std::string(key) + "?");
  }
}

std::size_t index_by_type(const JsonValue& object, Words types) {
  if (const auto type = object.find("type")) return type->keyword_index(types);
  check_spelling_of("type", object);
  object.fail("the key \"type\" is missing; use " + listed(types));
}

// Which alternative of a choice the value is.
std::size_t index_in_choice(const JsonValue& value, const Form& choice, const spec::KeyInfo& key) {
  if (value.is_object()) {
    if (const std::vector<std::string_view> types = type_words(choice); !types.empty())
      return index_by_type(value, types);
    for (std::size_t i = 0; i < choice.parts.size(); ++i) {
      const spec::About* about = choice.parts[i]().about;
      if (about == nullptr || about->marker.empty()) continue;
      if (value.has(about->marker)) return i;
      if (!value.has("shape")) check_spelling_of(about->marker, value);
    }
  }
  for (const bool deeply : {true, false}) {
    const auto found =
        std::ranges::find_if(choice.parts, [&](FormOf part) { return is_of_kind(value, part(), deeply); });
    if (found != choice.parts.end()) return found - choice.parts.begin();
  }
  fail_at_form(value, choice, key);
}

std::optional<JsonValue> find_key(const JsonValue& object, const spec::KeyInfo& key) {
  if (key.alias.empty() || !object.has(key.alias)) return object.find(key.name);
  object.forbid_together(key.name, key.alias);
  return object.find(key.alias);
}

class SpecReader {
 public:
  explicit SpecReader(const JsonSource& source) : source_(source) {}

  template <class T>
  T read(const JsonValue& value, const spec::KeyInfo& key) const {
    const Form& form = form_of<T>();
    if constexpr (std::is_same_v<T, bool>) {
      return value.boolean();
    } else if constexpr (std::is_same_v<T, double>) {
      return value.number({-kInfinity, kInfinity});  // the field checks its range
    } else if constexpr (std::is_same_v<T, spec::Int>) {
      return value.integer(static_cast<T>(key.range.low), static_cast<T>(key.range.high));
    } else if constexpr (std::is_enum_v<T>) {
      return value.keyword<T>();
    } else if constexpr (std::is_same_v<T, std::string>) {
      return value.text();
    } else if constexpr (std::is_same_v<T, spec::Name>) {
      return {value.text(), origin_of(value)};
    } else if constexpr (std::is_same_v<T, spec::FilePath>) {
      const auto [known, is_new] = identities_.try_emplace(value.file_path().string());
      if (is_new) known->second = file_identity(known->first).string();
      return {value.text(), known->first, known->second, origin_of(value)};
    } else if constexpr (spec::Variant<T>) {
      return read_alternative<T>(index_in_choice(value, form, key), value, key);
    } else {
      if (!is_of_kind(value, form, false) && !form.may_be_bare) fail_at_form(value, form, key);
      if (form.length != 0 && value.size() != form.length) fail_at_form(value, form, key);
      T whole{};
      read_parts(value, key, whole);
      return whole;
    }
  }

  template <class Object>
  void read_keys(const JsonValue& value, Object& object) const {
    for_each_field(object, [&]<class T>(spec::Field<T>& field) {
      if (const auto member = find_key(value, field.key())) {
        field.set(read<T>(*member, field.key()), origin_of(*member));
      } else {
        field.leave_out(origin_of(value));
      }
    });
  }

 private:
  spec::Origin origin_of(const JsonValue& value) const { return {source_, &value.node()}; }

  template <class T, std::size_t Index = 0>
  T read_alternative(std::size_t index, const JsonValue& value, const spec::KeyInfo& key) const {
    if constexpr (Index + 1 < std::variant_size_v<T>) {
      if (index != Index) return read_alternative<T, Index + 1>(index, value, key);
    }
    return T(std::in_place_index<Index>, read<std::variant_alternative_t<Index, T>>(value, key));
  }

  template <class T>
  void read_parts(const JsonValue& value, const spec::KeyInfo& key, T& whole) const {
    if constexpr (spec::HasKeys<T>) {
      const Form* const outer = std::exchange(outer_, &form_of<T>());
      try {
        value.allow_keys(outer_->names);
      } catch (const InputError&) {
        check_for_misplaced_keys(value, *outer_, outer);
        throw;
      }
      whole.origin = origin_of(value);
      read_keys(value, whole);
      outer_ = outer;
    } else if constexpr (spec::Map<T>) {
      for (const JsonValue& member : value.members())
        whole.emplace(member.key(), read<typename T::mapped_type>(member, key));
    } else if constexpr (spec::List<T>) {
      const std::size_t count = value.is_list() ? value.size() : 1;
      if (count > key.items.most) spec::check_length(count, key, origin_of(value));  // before it takes any memory
      for (std::size_t i = 0; i < count; ++i)
        whole.push_back(read<typename T::value_type>(value.is_list() ? value.item(i) : value, key));
      if constexpr (requires { whole.is_bare; }) whole.is_bare = !value.is_list();
    } else {
      using Item = std::remove_reference_t<decltype(whole[0])>;
      for (std::size_t i = 0; i < sizeof whole / sizeof(Item); ++i) whole[i] = read<Item>(value.item(i), key);
    }
  }

  const JsonSource& source_;
  mutable const Form* outer_ = nullptr;                    // of the object that is being read
  mutable std::map<std::string, std::string> identities_;  // by path, so that the system is asked once for each
};

}  // namespace

spec::Scene JsonSource::scene() const {
  check_is_scene(document_.root());
  return SpecReader(*this).read<spec::Scene>(document_.root(), spec::KeyInfo(""));
}

std::string JsonSource::where(const void* node) const {
  return document_.place_of(*static_cast<const JsonNode*>(node));
}

const void* JsonSource::item(const void* node, std::size_t index) const {
  const JsonValue value(document_, *static_cast<const JsonNode*>(node));
  return value.is_list() ? &value.item(index).node() : node;
}

void check_is_scene(const JsonValue& root) {
  if (!root.is_object()) root.fail_expecting(R"(a scene, {"kiln": 1, "bodies": [...]})");
  if (root.has("kiln_state")) root.fail("this is a stored state, not a scene; give it to --state, beside its scene");
  if (!root.has("kiln")) root.fail(R"(the key "kiln" is missing; a scene begins with "kiln": 1)");
  check_format_version(root.at("kiln"), spec::kSceneVersion);
}

Pose read_pose(const JsonValue& object, const Pose& fallback) {
  const JsonSource source(object.document());
  spec::Placement placement;
  SpecReader(source).read_keys(object, placement);
  return pose_of(placement, fallback);
}

}  // namespace kiln
