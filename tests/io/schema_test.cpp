// Holds the schema against the reader. At each place in the examples, the reader is given a wrong key, keyword, type or
// number, and its complaint must name the very keys, keywords or bound that the schema has there.
#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include <fstream>
#include "core/text/text.h"
#include "io/json/json_document.h"
#include "io/platform/input_file.h"
#include "io/scene/read_scene.h"
#include "io/scene/scene_schema.h"
#include "tests/support/input_errors.h"

namespace kiln {
namespace {

using Tree = nlohmann::json;

class SchemaAudit {
 public:
  void audit(const Tree& scene) {
    scene_ = scene;
    ASSERT_EQ(refusal_of_scene(scene), "accepted");
    ASSERT_TRUE(accepts(root_, scene)) << scene;
    visit(root_, Tree::json_pointer());
  }

 private:
  using Place = Tree::json_pointer;

  static std::string refusal_of_scene(const Tree& scene) {
    return refusal_of([&] {
      JsonDocument document(scene.dump(), KILN_SOURCE_DIR "/scenes/meshes/example.json");
      read_scene(document);
    });
  }

  std::string refusal_with(const Place& place, const Tree& value) const {
    Tree changed = scene_;
    changed[place] = value;
    return refusal_of_scene(changed);
  }

  const Tree& resolved(const Tree& schema) const {
    if (schema.contains("allOf")) return resolved(schema["allOf"][0]);
    return schema.contains("$ref") ? resolved(root_.at(Place(schema["$ref"].get<std::string>().substr(1)))) : schema;
  }

  // The part of draft 7 that the schema uses.
  bool accepts(const Tree& given, const Tree& value) const {
    const Tree& schema = resolved(given);
    const auto accepts_value = [&](const Tree& other) { return accepts(other, value); };
    if (schema.contains("anyOf")) return std::any_of(schema["anyOf"].begin(), schema["anyOf"].end(), accepts_value);
    if (schema.contains("enum")) return std::count(schema["enum"].begin(), schema["enum"].end(), value) > 0;
    const std::string type = schema.value("type", "");
    if (type == "number" || type == "integer") {
      if (!value.is_number()) return false;
      const double number = value;
      return (type == "number" || number == std::floor(number)) && number >= schema.value("minimum", -kInfinity) &&
             number > schema.value("exclusiveMinimum", -kInfinity) && number <= schema.value("maximum", kInfinity);
    }
    if (type.empty() || type != value.type_name()) return type.empty();
    if (type == "string") return std::regex_search(value.get<std::string>(), std::regex(schema.value("pattern", "")));
    if (type == "array") {
      return value.size() >= schema.value("minItems", 0U) && value.size() <= schema.value("maxItems", ~0U) &&
             std::all_of(value.begin(), value.end(), [&](const Tree& item) { return accepts(schema["items"], item); });
    }
    return type == "boolean" || accepts_members(schema, value);
  }

  bool accepts_members(const Tree& schema, const Tree& object) const {
    for (const Tree& key : schema.value("required", Tree::array())) {
      if (!object.contains(key.get<std::string>())) return false;
    }
    for (const auto& member : object.items()) {
      const Tree& own = schema_of_member(schema, member.key());
      if (own == false || !accepts(own, member.value())) return false;
    }
    return true;
  }

  static const Tree& schema_of_member(const Tree& schema, const std::string& key) {
    const bool is_listed = schema.contains("properties") && schema["properties"].contains(key);
    return is_listed ? schema["properties"][key] : schema["additionalProperties"];
  }

  void visit(const Tree& given, const Place& place) {
    const Tree& schema = resolved(given);
    if (probed_.insert(&given).second && !place.empty()) probe_types(schema, place);
    visit_form(schema, place);
  }

  void visit_form(const Tree& schema, const Place& place) {
    SCOPED_TRACE(place.to_string());
    const Tree& value = scene_[place];
    const bool is_new = visited_.insert(&schema).second;
    if (schema.contains("anyOf")) {
      const Tree& forms = schema["anyOf"];
      const Tree& form = *std::find_if(forms.begin(), forms.end(), [&](const Tree& f) { return accepts(f, value); });
      if (is_new && is_chosen_by_type(forms)) probe_types_of_object(forms, place);
      return visit_form(resolved(form), place);
    }
    if (is_new && schema.contains("enum") && schema["enum"].size() > 1) probe_keywords(schema["enum"], place);
    if (is_new && schema.contains("maximum")) probe_bounds(schema, place);
    if (is_new && schema.contains("properties")) probe_keys(schema, place);
    if (is_new && schema.contains("items")) probe_length(schema, place);
    for (std::size_t i = 0; value.is_array() && i < value.size(); ++i) visit(schema["items"], place / i);
    if (!value.is_object()) return;
    for (const auto& member : value.items()) {
      const Tree& own = schema_of_member(schema, member.key());
      visit(own, place / member.key());
    }
  }

  void probe_types(const Tree& schema, const Place& place) const {
    for (const Tree& value : Tree::parse(R"([null, true, 1, 0.5, "x", [], ["a"], [1, 1], [1, 1, 1], {}])")) {
      if (!accepts(schema, value)) {
        EXPECT_NE(refusal_with(place, value), "accepted") << place << " = " << value;
      }
    }
  }

  void probe_length(const Tree& schema, const Place& place) const {
    const Tree& list = scene_[place];
    if (list.empty() || !schema.contains("minItems")) return;
    const std::size_t fewest = schema["minItems"];
    EXPECT_NE(refusal_with(place, Tree(list.begin(), list.begin() + static_cast<int>(fewest) - 1)), "accepted");
    if (schema.contains("maxItems")) {
      EXPECT_NE(refusal_with(place / list.size(), list[0]), "accepted");
    }
  }

  void probe_keywords(const Tree& words, const Place& place) const {
    const auto texts = words.get<std::vector<std::string>>();
    const std::string refusal = refusal_with(place, "qqqqqqqqqqqqqqqqqqqq");
    EXPECT_TRUE(refusal.ends_with("use " + listed(std::vector<std::string_view>(texts.begin(), texts.end()))))
        << refusal;
  }

  bool is_chosen_by_type(const Tree& forms) const {
    const Tree required = resolved(forms[0]).value("required", Tree::array());
    return std::count(required.begin(), required.end(), "type") > 0;
  }

  void probe_types_of_object(const Tree& forms, const Place& place) const {
    Tree words;
    for (const Tree& form : forms) words.push_back(resolved(form)["properties"]["type"]["enum"][0]);
    probe_keywords(words, place / "type");
  }

  void probe_bounds(const Tree& schema, const Place& place) const {
    const bool whole = schema["type"] == "integer", exclusive = schema.contains("exclusiveMinimum");
    const double low = schema[exclusive ? "exclusiveMinimum" : "minimum"], high = schema["maximum"];
    const std::string below = refusal_with(place, exclusive           ? low
                                                  : low > 0 && !whole ? low / 2
                                                                      : 2 * low - 2 - std::abs(low));
    const std::string above = refusal_with(place, 2 * high);
    if (place.back() == "kiln" || says(place.to_string(), "triangles")) {  // the reader words these in its own way
      EXPECT_TRUE(below != "accepted" && above != "accepted");
    } else if (whole) {
      for (const std::string& refusal : {below, above}) {
        EXPECT_TRUE(says(
            refusal, "from " + std::to_string(std::llround(low)) + " to " + std::to_string(std::llround(high)) + ","));
      }
    } else {
      EXPECT_TRUE(says(below, (exclusive ? "above " : "at least ") + number_text(low) + ","));
      EXPECT_TRUE(says(above, "at most " + number_text(high) + ","));
    }
  }

  void probe_keys(const Tree& schema, const Place& place) const {
    const std::string refusal = refusal_with(place / "qqqqqqqqqqqqqqqqqqqq", 1), opening = "the keys here are ";
    ASSERT_TRUE(says(refusal, opening));
    std::istringstream words(
        std::regex_replace(refusal.substr(refusal.find(opening) + opening.size()), std::regex(",| and"), ""));
    std::set<std::string> known{std::istream_iterator<std::string>(words), {}}, listed_keys;
    for (const auto& member : schema["properties"].items()) listed_keys.insert(member.key());
    if (!listed_keys.contains("import")) known.erase("import");  // which makes a body the schema's other form
    EXPECT_EQ(known, listed_keys);

    // The schema cannot require a key that has an alternative, or that only goes with another.
    const std::regex conditional(
        "/bodies|.*/(rotation|region)/.*|.*/shape/(heights|file|vertices|triangles)|/outcomes/./body|"
        ".*/fracture/pieces|.*/motor/keys/./target|/joints/3/axis(_y)?|.*/anchor_b");
    const Tree required = schema.value("required", Tree::array());
    for (const auto& member : scene_[place].items()) {
      Tree changed = scene_;
      changed[place].erase(member.key());
      const std::string without = refusal_of_scene(changed);
      if (std::count(required.begin(), required.end(), member.key()) > 0) {
        EXPECT_NE(without, "accepted") << member.key();
      } else if (!std::regex_match((place / member.key()).to_string(), conditional)) {
        EXPECT_FALSE(says(without, "is missing")) << without;
      }
    }
  }

  const Tree root_ = Tree::parse(scene_schema());
  Tree scene_;
  std::set<const Tree*> probed_, visited_;
};

TEST(Schema, AgreesWithTheReaderBothWays) {
  const Tree spheres = Tree::parse(R"([{"name": "a", "shape": {"type": "sphere", "radius": 1}},
      {"name": "b", "shape": {"type": "sphere", "radius": 1}, "position": [0, 3, 0]}])");
  SchemaAudit audit;
  for (const std::string section : {"", "_deformables", "_particles", "_liquids"}) {
    const std::string examples = read_input(KILN_SOURCE_DIR "/tests/io/schema_examples" + section + ".json", 1 << 20);
    for (Tree scene : Tree::parse(examples, nullptr, true, /*ignore_comments=*/true)) {
      scene["kiln"] = 1;
      if (!scene.contains("bodies")) scene["bodies"] = spheres;
      audit.audit(scene);
    }
  }
}

TEST(Schema, TheManualListsTheKeysAsTheyAreDeclared) {
  const std::string page = scene_keys_page(), fresh = KILN_BINARY_DIR "/scene-keys.md";
  std::ofstream(fresh) << page;
  EXPECT_TRUE(read_input(KILN_SOURCE_DIR "/docs/reference/scene-keys.md", 1 << 20) == page)
      << "the page is out of date; copy " << fresh << " over it";
}

}  // namespace
}  // namespace kiln
