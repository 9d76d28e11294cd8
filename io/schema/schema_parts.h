// The pieces that the scene's schema is written with. Each is a schema as JSON text.
#pragma once

#include "io/json/json_value.h"

namespace kiln::schema {

using Schema = std::string;

struct Property {
  std::string key;
  Schema schema;
  std::string help;
  bool required = false;
};
using Properties = std::vector<Property>;
inline constexpr bool kRequired = true;

inline constexpr std::size_t kAnyCount = ~std::size_t{0};

Schema boolean();
Schema text(std::string_view pattern = {});
Schema number(const Range& range = {});
Schema integer(double low, double high);
Schema keyword(Words words);
Schema keyword(std::initializer_list<std::string_view> words);
Schema list(const Schema& item, std::size_t fewest = 0, std::size_t most = kAnyCount);
Schema vec3(const Range& range = {});
Schema object(const Properties& properties);  // that has no other keys
Schema named(const Schema& member);           // an object whose keys are the user's names
Schema any_of(const std::vector<Schema>& alternatives);
Schema one_or_many(const Schema& item, std::size_t fewest = 0);
Schema defined_as(std::string_view definition);

// An object whose "type" is `type`.
Schema typed(std::string_view type, const std::string& help, const Properties& properties);

Properties joined(std::initializer_list<Properties> lists);

// A whole schema file.
std::string document(const Properties& root, const Properties& definitions);

// Named definitions, which refer to each other. Each function has a file of its own.
Properties body_definitions();        // body, shape, material and their parts
Properties connection_definitions();  // joint, spring, glue, force and their parts

// Keys that several objects have.
Properties pose_keys();
Properties surface_keys();

}  // namespace kiln::schema
