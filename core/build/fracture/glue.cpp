#include <algorithm>

#include "core/build/fracture/bonds.h"
#include "core/build/fracture/chunks.h"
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

constexpr double kUsualChunkStrength = 2;  // times that of the glue between chunks

// Both the point and the centroids are as placed, so the front travels with the bodies.
struct ReleaseFront {
  const spec::GlueRelease* given = nullptr;
  double start = 0;
  Vec3 point;

  double arrival_at(const Vec3& centroid) const {
    const double distance = length(centroid - point);
    if (distance > given->radius.value_or(kInfinity)) return kInfinity;
    return start + distance / given->speed.value_or(kInfinity);
  }
};

class GlueBuilder {
 public:
  explicit GlueBuilder(BuildContext& context) : context_(context) {}

  // `prefix` and `frame` are those of the entry's file.
  void add(std::vector<BodyId> bodies, const spec::GlueBonds& given, const spec::Origin& entry,
           const std::string& prefix, const Pose& frame) {
    BondSearch search{.bodies = std::move(bodies), .gap = given.gap.if_given()};
    if (given.to.given()) search.supports = context_.bodies_matching(given.to, prefix);
    const std::vector<Bond> bonds = find_bonds(context_.scene, search);
    const spec::GlueChunks& chunks = *given.chunks;
    const std::vector<bool> is_within =
        given.chunks.given()
            ? bonds_within_chunks(context_.scene, search.bodies, bonds, *chunks.count, context_.seed + *chunks.seed)
            : std::vector<bool>(bonds.size());
    const double strength = context_.converted(given.strength), hold_until = context_.seconds(given.hold_until);
    const double inner_strength = context_.converted(chunks.strength, kUsualChunkStrength * *given.strength);
    const std::vector<ReleaseFront> fronts = fronts_of(given, frame);

    std::vector<BodyId> bonded;
    for (std::size_t i = 0; i < bonds.size(); ++i) {
      const Bond& bond = bonds[i];
      JointDescription glue = glue_of(bond, is_within[i] ? inner_strength : strength);
      glue.cues = {hold_until, release_time_of(bond, fronts), is_within[i] ? *chunks.delay : 0};
      joints_.insert_or_assign(std::minmax(bond.a, bond.b), std::move(glue));
      bonded.insert(bonded.end(), {bond.a, bond.b});
    }
    std::ranges::sort(bonded);
    warn_of_loose(given, entry, search, bonded, context_);
    if (given.chunks.given() && !bonds.empty() && std::ranges::count(is_within, true) == 0) {
      context_.warn(chunks.count.origin(),
                    "no chunk has more than one body, so they change nothing; ask for fewer chunks than pieces");
    }
  }

  void finish() {
    for (auto& [pair, joint] : joints_) context_.scene.joints.push_back(std::move(joint));
    for (const spec::GlueRelease* release : releases_) {
      if (reaches_a_bond_.at(release) || !release->radius.given()) continue;
      context_.warn(release->origin,
                    "this release reaches no bond; its point is in the world at time 0, so move it onto the bodies as "
                    "they are placed, or widen its radius");
    }
  }

 private:
  std::vector<ReleaseFront> fronts_of(const spec::GlueBonds& given, const Pose& frame) {
    std::vector<ReleaseFront> fronts;
    for (const spec::GlueRelease& release : *given.release) {
      if (!release.point.given())
        forbid(R"(this is measured from a point; add "point": [x, y, z])", release.speed, release.radius);
      fronts.push_back({&release, context_.seconds(release.time), to_parent(frame, release.point.value_or({}))});
      if (reaches_a_bond_.try_emplace(&release, false).second) releases_.push_back(&release);
    }
    return fronts;
  }

  double release_time_of(const Bond& bond, std::span<const ReleaseFront> fronts) {
    double first = kInfinity;
    for (const ReleaseFront& front : fronts) {
      const double arrival = front.arrival_at(bond.centroid);
      if (arrival < kInfinity) reaches_a_bond_[front.given] = true;
      first = std::min(first, arrival);
    }
    return first;
  }

  BuildContext& context_;
  GlueJoints joints_;
  // The copies of a body share its releases, and one may be meant for only some of them.
  std::vector<const spec::GlueRelease*> releases_;
  std::map<const spec::GlueRelease*, bool> reaches_a_bond_;
};

spec::GlueBonds bonds_of(const spec::Field<spec::StrengthOrGlue>& glue) {
  if (const auto* whole = glue.as<spec::FractureGlue>()) return whole->bonds;
  spec::GlueBonds bonds;
  bonds.strength.set(*glue.as<double>());
  return bonds;
}

}  // namespace

// A later entry replaces an earlier one's bond, so the scene's own file comes last.
void build_glue(const SceneFiles& files, std::span<const PendingGlue> of_fractures, BuildContext& context) {
  GlueBuilder builder(context);
  for (const auto& [glue, prefix, frame, names] : of_fractures) {
    std::vector<BodyId> pieces(names.size());
    std::ranges::transform(names, pieces.begin(), [&](const auto& name) { return find_body(context.scene, name); });
    std::ranges::sort(pieces);
    builder.add(std::move(pieces), bonds_of(glue), glue.origin(), prefix, frame);
  }
  for (auto file = files.all().rbegin(); file != files.all().rend(); ++file) {
    for (const spec::Glue& glue : *file->scene->glue)
      builder.add(context.bodies_matching(glue.bodies, file->prefix), glue.bonds, glue.origin, file->prefix,
                  file->pose);
  }
  builder.finish();
}

}  // namespace kiln
