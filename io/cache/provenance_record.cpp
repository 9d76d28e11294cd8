#include "io/cache/provenance_record.h"

#include "core/scene/provenance.h"

namespace kiln {
namespace {

void source_fields(auto& io, auto& provenance) {
  io.rare_list("sources", provenance.files, [&](auto& file) {
    io.values("source.path", file.path);
    io.values("source.digest", file.digest);
  });
  io.rare_list("imports", provenance.imports, [&](auto& import) {
    io.value("import.source", import.file);
    io.value("import.linear", import.to_scene.linear);
    io.value("import.offset", import.to_scene.offset);
    io.values("import.clip", import.clip);
    io.value("import.start", import.start);
  });
  io.rare_list("links", provenance.links, [&](auto& link) {
    io.value("link.body", link.body);
    io.value("link.import", link.import);
    io.value("link.node", link.node);
    io.value("link.instance", link.instance);
    io.choice("link.role", link.role, LinkRole::kFractured);
    io.value("link.linear", link.to_body.linear);
    io.value("link.offset", link.to_body.offset);
  });
}

void affine_fields(auto& io, const std::string& name, auto& transform) {
  io.value(name + ".linear", transform.linear);
  io.value(name + ".offset", transform.offset);
}

void stage_fields(auto& io, auto& stage) {
  io.values("stage.file", stage.file);
  affine_fields(io, "stage", stage.to_scene);
  io.value("stage.metres", stage.metres);
  io.choice("stage.up", stage.up, UpAxis::kZ);
  io.optional("stage.has_start", stage.start, [&](auto& start) { io.value("stage.start", start); });
  io.list("stage.variants", stage.variants, [&](auto& variant) { io.values("stage.variant", variant); });
  io.list("stage.instances", stage.instances, [&](auto& path) { io.values("stage.instance", path); });
  io.list("stage.instancers", stage.instancers, [&](auto& instancer) {
    io.values("instancer.path", instancer.path);
    io.list("instancer.points", instancer.points, [&](auto& point) {
      io.value("point.id", point.id);
      io.choice("point.shown", point.is_shown, true);
      affine_fields(io, "point", point.rest);
    });
  });
}

void prim_fields(auto& io, auto& provenance) {
  io.rare_list("stages", provenance.stages, [&](auto& stage) { stage_fields(io, stage); });
  io.rare_list("prims", provenance.prims, [&](auto& link) {
    io.value("prim.body", link.body);
    io.value("prim.stage", link.stage);
    io.values("prim.path", link.path);
    io.value("prim.point", link.point);
    io.choice("prim.role", link.role, PrimRole::kReplaced);
    affine_fields(io, "prim", link.to_body);
    io.optional("prim.has_parent", link.parent, [&](auto& parent) { affine_fields(io, "prim.parent", parent); });
  });
}

bool is_sound(const PrimLink& link, const Provenance& provenance, std::size_t bodies) {
  if (link.body >= bodies || link.stage >= provenance.stages.size()) return false;
  if (link.point == kNone) return true;
  const StageInstancer* instancer = provenance.stages[link.stage].instancer_at(link.path);
  return instancer != nullptr && link.point < instancer->points.size();
}

}  // namespace

void provenance_fields(FieldWriter& writer, const Shot& shot) {
  if (!shot.provenance) return;
  source_fields(writer, *shot.provenance);
  prim_fields(writer, *shot.provenance);
}

void provenance_fields(FieldReader& reader, Shot& shot) {
  Provenance read;
  source_fields(reader, read);
  prim_fields(reader, read);
  const auto has_sound_prim = [&](const PrimLink& link) { return is_sound(link, read, shot.bodies.size()); };
  const auto has_no_file = [&](const SourceImport& import) { return import.file >= read.files.size(); };
  const auto is_loose = [&](const NodeLink& link) {
    return link.body >= shot.bodies.size() || link.import >= read.imports.size();
  };
  if (std::ranges::any_of(read.imports, has_no_file) || std::ranges::any_of(read.links, is_loose) ||
      !std::ranges::all_of(read.prims, has_sound_prim))
    throw CacheDamage("the source of a body makes no sense");
  if (!read.files.empty() || !read.stages.empty())
    shot.provenance = std::make_shared<const Provenance>(std::move(read));
}

}  // namespace kiln
