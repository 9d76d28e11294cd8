#include "core/build/meshes/mesh_table.h"

#include "core/build/meshes/mesh_source.h"
#include "core/geometry/shape_extent.h"
#include "core/scene/spec/identity.h"

namespace kiln {
namespace {

// A tolerance that the scene states is honoured with as many hulls as it reasonably takes.
DecompositionLimits limits_of(const spec::MeshCollider& options) {
  const spec::Int usual_count = options.tolerance.given() ? 512 : DecompositionLimits().max_hulls;
  return {*options.tolerance, static_cast<std::size_t>(options.max_hulls.value_or(usual_count))};
}

// Holes cannot be filled in a mesh that deforms, so until its release it counts as kinematic.
bool is_dynamic(ShapeUse use, const RepairedMesh& source) {
  return use == ShapeUse::kDynamic || (use == ShapeUse::kReleased && !source.animation);
}

}  // namespace

StageChoice stage_choice_of(const spec::MeshConventions& conventions) {
  return {*conventions.variants, *conventions.purpose};
}

std::string source_key_of(const spec::Field<spec::FilePath>& file, const spec::MeshConventions& conventions) {
  return spec::identity_of(file, conventions.units, conventions.up, conventions.variants, conventions.purpose);
}

bool keeps_triangles(const spec::MeshCollider& options) {
  const MeshForm form = options.as.value_or(MeshForm::kSoup);
  return form == MeshForm::kSoup || form == MeshForm::kConcave;
}

SharedShape MeshTable::find(const spec::Mesh& given, const ShapeRequest& request) {
  const spec::MeshCollider& collider = given.collider;
  if (collider.as.if_given() != MeshForm::kDecomposed)
    forbid(R"(this is for "as": "decomposed")", collider.tolerance, collider.max_hulls);
  if (request.use == ShapeUse::kDynamic && asks_to_deform(given))
    given.deform.fail(R"(a dynamic body is rigid; to deform, a body needs "type": "kinematic" and no fracture)");

  // Whatever the source depends on is in its key.
  const bool has_file = given.file.given();
  const bool plays_by_default = has_file &&
                                (request.use == ShapeUse::kKinematic || request.use == ShapeUse::kReleased) &&
                                keeps_triangles(collider);
  const std::string key =
      source_key_of(given.file, given.conventions) +
      spec::identity_of(plays_by_default, given.vertices, given.triangles, given.node, given.deform);
  const RepairedMesh& mesh =
      source(key, [&] { return mesh_source_of(given, plays_by_default, request, *this, context_.scene); });
  return shape_of(mesh, diagonal(scale_of(given.conventions.scale)),
                  {collider, request, given.origin, has_file ? given.file->text : "mesh"});
}

const MeshFile& MeshTable::load(const spec::FilePath& file, const spec::MeshConventions& conventions,
                                const ShapeRequest& request) {
  const StageChoice choice = stage_choice_of(conventions);
  const auto [entry, is_new] = files_.try_emplace(spec::identity_of(file, choice.variants, choice.purpose));
  MeshFile& loaded = entry->second;
  if (!is_new) return loaded;
  loaded = file.origin.blame([&] { return assets_.mesh(file.resolved, choice); }, request.label());
  if (loaded.points_and_lines > 0) {
    context_.warn(file.origin, "only faces collide, so " +
                                   counted(loaded.points_and_lines, "point or line", "points and lines") + " of " +
                                   in_quotes(file.text) + " had to be left out");
  }
  for (const std::string& note : loaded.notes) context_.warn(file.origin, file.text + ": " + note);
  return loaded;
}

const RepairedMesh& MeshTable::source(const std::string& key, const std::function<RepairedMesh()>& make) {
  const auto found = sources_.find(key);
  return found != sources_.end() ? found->second : sources_.emplace(key, make()).first->second;
}

SharedShape MeshTable::shape_of(const RepairedMesh& source, const Mat3& stretch, const ColliderRequest& request) {
  const double size = max_component(max(abs(stretch.x), max(abs(stretch.y), abs(stretch.z))));
  if (!(size > 0 && size < kLargestNumber && determinant(stretch) != 0))
    request.fail("its scale is zero or not finite");
  const Mat3 proportions{stretch.x / size, stretch.y / size, stretch.z / size};

  const ShapeUse use = request.shape.use;
  const std::string key =
      spec::identity_of(request.options, use == ShapeUse::kDisplay,
                        is_dynamic(use, source) && !request.options.as.given(),  // it then affects the choice
                        proportions.x + Vec3{}, proportions.y + Vec3{}, proportions.z + Vec3{});  // -0 becomes 0
  Family& family = families_[{&source, key}];
  if (family.by_size.empty()) family.unit = make(stretched(source, proportions), request);

  SharedShape& sized = family.by_size[size];
  if (sized) return sized;
  sized = std::make_shared<ShapeWithDisplay>(
      ShapeWithDisplay{scaled(family.unit.shape, size), scaled(family.unit.display, size)});
  if (!kSizeRange.holds(max_component(bounds_of(sized->shape).size())))
    request.fail("its size is beyond the limits of 1e-9 and 1e9; check its scale and units");
  return sized;
}

ShapeWithDisplay MeshTable::make(const RepairedMesh& source, const ColliderRequest& request) {
  const auto [use, body] = request.shape;
  const std::optional<MeshForm> named = request.options.as.if_given();
  if (!named && use == ShapeUse::kDisplay) return {as_it_is(source), {}};
  const FormChoice choice = named ? FormChoice{*named, ""} : choose_form(source, is_dynamic(use, source));
  const std::string label = request.shape.label(request.source);
  MeshShape made =
      request.origin.blame([&] { return make_mesh_shape(source, choice.form, limits_of(request.options)); }, label);
  if (use == ShapeUse::kDisplay || body.empty()) return {made.shape, {}};

  for (Caveat& caveat : made.caveats) {
    context_.warn(request.origin, label + caveat.message);
    caveat.message = context_.warnings.back();
  }
  context_.meshes.push_back({std::string(body), request.source, word_for(choice.form), choice.reason, made.detail,
                             describe(source.repairs), made.caveats});
  return {made.shape, made.display};
}

}  // namespace kiln
