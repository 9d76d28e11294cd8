#include <algorithm>

#include "core/build/fracture/bonds.h"
#include "core/build/stages.h"

namespace kiln {
namespace {

using GlueJoints = std::map<std::pair<BodyId, BodyId>, JointDescription>;

void warn_of_loose(const spec::GlueBonds& given, const spec::Origin& entry, const BondSearch& search,
                   const std::vector<BodyId>& bonded, BuildContext& context) {
  const std::string advice = R"(; glue needs flat faces that meet, so close the space between them or raise "gap")";
  if (bonded.empty()) return context.warn(entry, "nothing was bonded" + advice + ". One of each pair must be dynamic");
  const auto is_bonded = [&](BodyId id) { return std::ranges::binary_search(bonded, id); };
  std::vector<BodyId> loose;
  std::ranges::copy_if(search.bodies, std::back_inserter(loose),
                       [&](BodyId id) { return !is_bonded(id) && is_ever_dynamic(context.scene.bodies[id]); });
  if (!loose.empty()) {
    const std::int64_t others = std::ssize(loose) - 1;
    context.warn(entry, in_quotes(context.scene.bodies[loose[0]].name) +
                            (others > 0 ? " and " + counted(others, "other body", "other bodies") : "") +
                            " got no bond" + advice);
  }
  if (!search.supports.empty() && std::ranges::none_of(search.supports, is_bonded))
    context.warn(given.to.origin(), "nothing was bonded to this" + advice);
}

void add_bonds(std::vector<BodyId> bodies, const spec::GlueBonds& given, const spec::Origin& entry,
               const std::string& prefix, GlueJoints& joints, BuildContext& context) {
  BondSearch search{.bodies = std::move(bodies), .gap = given.gap.if_given()};
  if (given.to.given()) search.supports = context.bodies_matching(given.to, prefix);
  std::vector<BodyId> bonded;
  for (const Bond& bond : find_bonds(context.scene, search)) {
    joints.insert_or_assign(std::minmax(bond.a, bond.b), glue_of(bond, context.converted(given.strength)));
    bonded.insert(bonded.end(), {bond.a, bond.b});
  }
  std::ranges::sort(bonded);
  warn_of_loose(given, entry, search, bonded, context);
}

spec::GlueBonds bonds_of(const spec::Field<spec::StrengthOrGlue>& glue) {
  if (const auto* whole = glue.as<spec::FractureGlue>()) return whole->bonds;
  spec::GlueBonds bonds;
  bonds.strength.set(*glue.as<double>());
  return bonds;
}

}  // namespace

// A later entry replaces an earlier one's bond, so the scene's own file comes last.
void build_glue(const SceneFiles& files, std::span<const PendingGlue> of_fractures, BuildContext& context) {
  GlueJoints joints;
  for (const auto& [glue, prefix, names] : of_fractures) {
    std::vector<BodyId> pieces(names.size());
    std::ranges::transform(names, pieces.begin(), [&](const auto& name) { return find_body(context.scene, name); });
    std::ranges::sort(pieces);
    add_bonds(std::move(pieces), bonds_of(glue), glue.origin(), prefix, joints, context);
  }
  for (auto file = files.all().rbegin(); file != files.all().rend(); ++file) {
    for (const spec::Glue& glue : *file->scene->glue) {
      add_bonds(context.bodies_matching(glue.bodies, file->prefix), glue.bonds, glue.origin, file->prefix, joints,
                context);
    }
  }
  for (auto& [pair, joint] : joints) context.scene.joints.push_back(std::move(joint));
}

}  // namespace kiln
