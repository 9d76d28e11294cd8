#include "io/export/usd/usd_skeleton.h"

#include "io/export/usd/prim_names.h"
#include "io/export/usd/usd_mesh.h"

namespace kiln {
namespace {

// UsdSkel lists a joint after its parent, and knows it by its path.
struct JointOrder {
  explicit JointOrder(const Character& character) : places(character.bones.size(), kNone) {
    const std::vector<std::string> names = prim_names_of(character.bones);
    std::vector<std::uint32_t> chain;
    for (std::uint32_t first = 0; first < places.size(); ++first) {
      for (std::uint32_t bone = first; bone != kNone && places[bone] == kNone; bone = character.bones[bone].parent)
        chain.push_back(bone);
      for (; !chain.empty(); chain.pop_back()) {
        const std::uint32_t bone = chain.back(), parent = character.bones[bone].parent;
        places[bone] = bones.size();
        bones.push_back(bone);
        paths.push_back((parent == kNone ? "" : paths[places[parent]] + "/") + names[bone]);
      }
    }
  }

  std::vector<std::uint32_t> places;  // by bone
  std::vector<std::uint32_t> bones;   // by place
  std::vector<std::string> paths;     // the same
};

class CharacterWriter {
 public:
  CharacterWriter(UsdStage& stage, const CharacterMotion& motion, std::string path)
      : stage_(stage), motion_(motion), character_(motion.character), order_(character_), path_(std::move(path)) {
    for (const CharacterSkin& skin : character_.skins)
      meshes_.push_back(shown_mesh(stage.shot().shapes[skin.shape], ShownGeometry::kDisplay));
  }

  // Into the open SkelRoot, which has the name that its Skeleton gets too, since Blender calls its armature so.
  void write(const std::string& name) {
    write_extents();
    if (std::ranges::count(motion_.present, false) > 0) {
      write_samples("token visibility", [&](std::size_t sample) {
        return usd_string(motion_.present[sample] ? "inherited" : "invisible");
      });
    }
    stage_.set("matrix4d xformOp:transform", usd_matrix(to_affine(character_.frame)));
    stage_.set("uniform token[] xformOpOrder", R"(["xformOp:transform"])");
    std::vector<std::string> names{name};
    for (const CharacterSkin& skin : character_.skins) names.push_back(skin.name.substr(skin.name.rfind('/') + 1));
    names = prim_names(names);
    const std::string skeleton = path_ + "/" + names[0];
    write_skeleton(names[0], skeleton);
    for (std::size_t skin = 0; skin < meshes_.size(); ++skin) write_skin(skin, names[skin + 1], skeleton);
  }

 private:
  template <class TextAt>
  void write_samples(const char* attribute, const TextAt& text_at) {
    stage_.open_time_samples(attribute);
    for (std::size_t sample = 0; sample < motion_.poses.size(); ++sample)
      stage_.time_sample(stage_.time_code(sample), text_at(sample));
    stage_.close();
  }

  // A skinned vertex lies among the places that its bones alone would take it to.
  void write_extents() {
    std::vector<Aabb> carried(character_.bones.size());
    std::vector<Affine> to_bones;
    for (const CharacterBone& bone : character_.bones) to_bones.push_back(inverse(bone.bind));
    for (std::size_t index = 0; index < meshes_.size(); ++index) {
      const CharacterSkin& skin = character_.skins[index];
      for (std::size_t i = 0; i < skin.bones.size(); ++i) {
        const std::uint32_t bone = skin.bones[i];
        if (skin.weights[i] > 0)
          carried[bone] = merged(carried[bone], to_bones[bone] * meshes_[index].vertices[i / skin.influences]);
      }
    }
    write_samples("float3[] extent", [&](std::size_t sample) {
      const std::vector<Affine> bones = in_armature(character_, motion_.poses[sample]);
      Aabb bounds;
      for (std::size_t bone = 0; bone < bones.size(); ++bone) {
        if (carried[bone] != Aabb{})
          bounds = merged(bounds, transformed(carried[bone], bones[bone].linear, bones[bone].offset));
      }
      return usd_extent(bounds);
    });
  }

  void write_skeleton(const std::string& name, const std::string& path) {
    const auto by_joint = [&](const auto& text_of) {
      return usd_array(order_.bones, [&](std::uint32_t bone) { return text_of(character_.bones[bone]); });
    };
    using Bone = const CharacterBone&;
    const std::string joints = usd_array(order_.paths, usd_string);
    stage_.open_prim("def Skeleton", name, std::array<std::string, 1>{R"(prepend apiSchemas = ["SkelBindingAPI"])"});
    stage_.set("uniform matrix4d[] bindTransforms", by_joint([](Bone bone) { return usd_matrix(bone.bind); }));
    stage_.set("uniform token[] jointNames", by_joint([](Bone bone) { return usd_string(bone.name); }));
    stage_.set("uniform token[] joints", joints);
    stage_.set("uniform matrix4d[] restTransforms",
               by_joint([](Bone bone) { return usd_matrix(to_affine(bone.rest)); }));
    stage_.set("rel skel:animationSource", "<" + path + "/bake>");
    stage_.open_prim("def SkelAnimation", "bake");
    stage_.set("uniform token[] joints", joints);
    const auto write_part = [&](const char* attribute, const auto& text_of) {
      write_samples(attribute, [&](std::size_t sample) {
        return usd_array(order_.bones, [&](std::uint32_t bone) { return text_of(motion_.poses[sample][bone]); });
      });
    };
    write_part("quatf[] rotations", [](const ScaledPose& local) { return usd_quatf(local.pose.rotation); });
    write_part("half3[] scales", [](const ScaledPose& local) { return usd_float3(local.scale); });
    write_part("float3[] translations", [](const ScaledPose& local) { return usd_float3(local.pose.position); });
    stage_.close();
    stage_.close();
  }

  void write_skin(std::size_t index, const std::string& name, const std::string& skeleton) {
    const CharacterSkin& skin = character_.skins[index];
    const RenderMesh& mesh = meshes_[index];
    const UsedSlots slots(mesh);
    stage_.open_prim("def Mesh", name,
                     std::array<std::string, 2>{R"(prepend apiSchemas = ["MaterialBindingAPI", "SkelBindingAPI"])",
                                                "displayName = " + usd_string(skin.name)});
    write_still_mesh(stage_, mesh, is_two_sided(stage_.shot().shapes[skin.shape]) || slots.has_two_sided_look());
    write_uv_sets(stage_, mesh);
    const std::array metadata{"elementSize = " + std::to_string(skin.influences), usd_interpolation("vertex").front()};
    stage_.set("matrix4d primvars:skel:geomBindTransform", usd_matrix({}));
    const auto place_text = [&](std::uint32_t bone) { return std::to_string(order_.places[bone]); };
    stage_.set("int[] primvars:skel:jointIndices", usd_array(skin.bones, place_text), metadata);
    stage_.set("float[] primvars:skel:jointWeights", usd_array(skin.weights, usd_float), metadata);
    stage_.set("rel skel:skeleton", "<" + skeleton + ">");
    stage_.write_bindings(slots, skin.material, &mesh);
    stage_.close();
  }

  UsdStage& stage_;
  const CharacterMotion& motion_;
  const Character& character_;
  JointOrder order_;
  std::string path_;
  std::vector<RenderMesh> meshes_;  // by skin
};

}  // namespace

void write_characters(UsdStage& stage, std::span<const CharacterMotion> motions) {
  if (motions.empty()) return;
  const std::vector<std::string> names = prim_names_of(stage.shot().characters->items);
  const std::string scope = "/" + kUsdRoot + "/characters/";
  stage.open_prim("def Scope", "characters");
  for (std::size_t i = 0; i < motions.size(); ++i) {
    stage.open_prim("def SkelRoot", names[i], std::array{"displayName = " + usd_string(motions[i].character.name)});
    CharacterWriter(stage, motions[i], scope + names[i]).write(names[i]);
    stage.close();
  }
  stage.close();
}

}  // namespace kiln
