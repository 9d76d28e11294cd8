#pragma once

#include "core/build/bodies/import.h"

namespace kiln {

// Gathers a scene's provenance as its bodies are made, before they have their ids.
class ProvenanceLog {
 public:
  // Its nodes are those that are added next. `frame` takes the entry's frame to the world.
  void begin_import(const Import& import, const spec::Import& entry, const Pose& frame);

  // `bodies` were made of the node called `name`: one of that name, or its pieces.
  void add(const PlacedNode& placed, const std::string& name, std::span<const BodyDescription> bodies);

  // Once the scene's bodies are sorted. Null if nothing was imported.
  std::shared_ptr<const Provenance> finish(const SceneDescription& scene);

 private:
  struct Entry {
    ImportedBody body;
    std::vector<NodeLink> links;
    std::vector<PrimLink> prims;
  };

  Provenance provenance_;
  std::map<std::string, std::uint32_t> files_;  // by identity
  std::map<std::string, Entry> entries_;        // by the body's name
};

}  // namespace kiln
