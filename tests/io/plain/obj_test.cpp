#include "core/build/meshes/rig.h"
#include "io/scene/read_scene.h"
#include "tests/io/plain/plain_files.h"

namespace kiln {
namespace {

using Obj = PlainFileTest;

const std::string kObjSquare = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

TEST_F(Obj, KeepsTheFilesVerticesPolygonsAndAttributes) {
  const RenderMesh& mesh = read("a.obj",
                                "v 9 9 9\nv 500000.515001 0.3 1e-9 1 0.5 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
                                "vt 0.25 0.5\nvt 1\nvn 0 0 2\nf 5/1/1 2/2/1 3/-2/-1 -2/1/1\nf 2 3 4\nl 1 2 3\n");
  ASSERT_EQ(mesh.vertices.size(), 5);
  EXPECT_EQ(mesh.vertices[1], (Vec3{500000.515001, 0.3, 1e-9}));
  EXPECT_EQ(mesh.face_sizes, (Numbers{4, 3}));
  EXPECT_EQ(mesh.corners, (Numbers{4, 1, 2, 3, 1, 2, 3}));
  EXPECT_EQ(mesh.at(mesh.uv_sets.at(0).uvs, 1), (Float2{1, 0}));
  EXPECT_EQ(mesh.at(mesh.uv_sets.at(0).uvs, 2), (Float2{0.25, 0.5}));
  EXPECT_EQ(mesh.at(mesh.normals, 3), (Float3{0, 0, 1}));
  EXPECT_EQ(mesh.at(mesh.normals, 4), Float3{});
  EXPECT_NEAR(mesh.at(mesh.colours, 1)[1], 0.21404, 1e-5);
  EXPECT_EQ(mesh.at(mesh.colours, 0), (Rgba{1, 1, 1, 1}));
  EXPECT_EQ(model.points_and_lines, 2);
  EXPECT_TRUE(model.notes.empty());
}

TEST_F(Obj, ReadsAsPeopleSaveIt) {
  const std::string plain = kObjSquare + "f 1 2 3 4\n";
  std::string utf16 = "\xff\xfe";
  for (const char c : plain) utf16 += {c, '\0'};
  for (const std::string& text :
       {utf16, kObjSquare + "f 1 2\\\n3 \\\r\n 4", "# from C:\\\n" + plain, "f 1 2 3 4\r" + kObjSquare,
        kObjSquare + "vn nan nan nan\n\tf  1//1\t+2//1 3/ 4// # top"}) {
    const RenderMesh& mesh = read("a.obj", text);
    EXPECT_EQ(mesh.corners, (Numbers{0, 1, 2, 3})) << text;
    EXPECT_EQ(mesh.vertices.at(2), (Vec3{1, 1, 0})) << text;
  }
}

TEST_F(Obj, AFaultInItsShapeIsRefusedWithTheLine) {
  for (const char* line : {"f 1 2", "f 1 2 5", "f 1 2 0", "f 1 2 -5", "f 1 2 x", "v 1 2", "v 1,5 2 3", "v nan 0 0"})
    EXPECT_TRUE(says(refusal("a.obj", kObjSquare + "f 1 2 3\n" + line), "a.obj:6: ")) << line;
  EXPECT_TRUE(says(refusal("a.obj", kObjSquare), "no faces"));
}

TEST_F(Obj, AFaultInItsLookIsANote) {
  for (const char* lines : {"vt 0 0\nf 1/1 2/1 3/7", "vt 0,5 0\nf 1/1 2/1 3/1", "surf 0 1 0 1 1 2 3 4\nf 1 2 3",
                            "mtllib gone.mtl\nusemtl oak\nf 1 2 3"}) {
    EXPECT_EQ(read("a.obj", kObjSquare + lines).triangles.size(), 1);
    EXPECT_EQ(model.notes.size(), 1) << lines;
  }
}

TEST_F(Obj, ObjectsAndGroupsBecomeNodes) {
  read("a.obj",
       kObjSquare + "f 1 2 3\ng empty\ng left door\nf 4 3 1\no T\xfcr\nv 5 5 5\n" + kObjSquare + "g part\nf 6 7 8");
  std::vector<std::string> names;
  for (const std::uint32_t node : mesh_nodes(model)) names.push_back(model.nodes[node].name);
  EXPECT_THAT(names, testing::ElementsAre("defaultobject", "left door", "Tür"));
  EXPECT_EQ(model.surfaces.at(1).mesh->corners, (Numbers{2, 1, 0}));
  EXPECT_EQ(model.surfaces.at(2).mesh->vertices.size(), 5);
  EXPECT_EQ(model.surfaces.at(2).mesh->corners, (Numbers{1, 2, 3}));
}

TEST_F(Obj, OnlyItsOpeningCommentSaysThatBlenderWroteIt) {
  const std::pair<std::string, bool> starts[] = {{"# Blender 3.4.1\n# www.blender.org\n", true},
                                                 {"\n# Blender v2.79 (sub 0) OBJ File: ''\n", true},
                                                 {"o Blender\n", false},
                                                 {"# object Blender\n", false},
                                                 {"mtllib Blender.mtl\n# Blender\n", false}};
  for (const auto& [start, is_from_blender] : starts) {
    read("a.obj", start + kObjSquare + "f 1 2 3");
    EXPECT_EQ(model.metres.has_value(), is_from_blender) << start;
  }
}

TEST_F(Obj, SmoothingGroupsGiveNormals) {
  const auto normal_on_ridge = [&](const std::string& first, const std::string& second) {
    const RenderMesh& mesh =
        read("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns " + first + "\nf 1 2 3\ns " + second + "\nf 1 4 2");
    return to_vec3(mesh.at(mesh.normals, 0));
  };
  EXPECT_LT(length(normal_on_ridge("1", "1") - normalized(Vec3{0, 1, 1})), 1e-7);
  EXPECT_EQ(normal_on_ridge("1", "2"), kUnitZ);
  EXPECT_EQ(normal_on_ridge("off", "0"), kUnitZ);
}

TEST_F(Obj, MaterialsBecomeLooksWithTextures) {
  folder.write("Old Oak.png", kPngStart);
  folder.write("my set.mtl",
               "newmtl Material #25\r\n\tKd 0 0 0\r\n\tmap_Kd -s 2 3 -clamp on C:\\art\\old oak.PNG\r\n"
               "newmtl glass\nKd 0.5\nTr 0.75\nNs 250\nKe 2 0 0\nnewmtl unused\nmap_Kd gone.png\n");
  const RenderMesh& mesh = read("a.obj", "mtllib my set.mtl\n" + kObjSquare +
                                             "f 1 2 3\nusemtl Material #25\nf 1 3 4\nusemtl glass # pane\nf 1 2 4");
  EXPECT_EQ(mesh.slots.at(mesh.slot_of(0)).look, nullptr);
  const Look &oak = *mesh.slots.at(mesh.slot_of(1)).look, &glass = *mesh.slots.at(mesh.slot_of(2)).look;
  EXPECT_EQ(oak.name, "Material #25");
  EXPECT_EQ(oak.colour, (std::array<double, 4>{1, 1, 1, 1}));
  EXPECT_EQ(oak.colour_map.value().image->bytes, kPngStart);
  EXPECT_EQ(oak.colour_map->scale, (std::array<double, 2>{2, 3}));
  EXPECT_EQ(oak.colour_map->wrap_v, Wrap::kClamp);
  EXPECT_EQ(glass.colour, (std::array{0.5, 0.5, 0.5, 0.25}));
  EXPECT_EQ(glass.alpha_mode, AlphaMode::kBlend);
  EXPECT_EQ(glass.roughness, 0.5);
  EXPECT_EQ(glass.emission[0], 2);
  EXPECT_TRUE(model.notes.empty());
  EXPECT_EQ(model.files.size(), 3);
}

TEST_F(Obj, WithoutTheirFileMaterialsStillTellFacesApart) {
  const std::string oak = "mtllib gone.mtl\n" + kObjSquare + "usemtl oak\nf 1 2 3\n";
  EXPECT_EQ(read("a.obj", oak).slots.at(0).look, nullptr);
  const RenderMesh& mesh = read("a.obj", oak + "usemtl iron\nf 1 3 4");
  EXPECT_EQ(mesh.slots.at(mesh.slot_of(1)).look->name, "iron");
}

TEST_F(Obj, AMaterialThatItsFileLacksIsNamed) {
  folder.write("a.mtl", "");
  read("a.obj", "mtllib a.mtl\n" + kObjSquare + "usemtl oak\nf 1 2 3\n");
  ASSERT_EQ(model.notes.size(), 1);
  EXPECT_NE(model.notes[0].find("does not define 1 material, such as \"oak\""), std::string::npos) << model.notes[0];
}

TEST_F(Obj, BlendersMaterialsComeBackAsTheyWere) {
  folder.write("n.png", kPngStart);
  const std::string material = "newmtl a\nKa 0.7 0.7 0.7\nillum 3\nmap_Bump -bm 0.5 n.png\n";
  const std::string obj = "mtllib a.mtl\nusemtl a\n" + kObjSquare + "f 1 2 3";
  folder.write("a.mtl", "# Blender 3.4.1 MTL File: 'None'\n" + material);
  const Look look = *read("a.obj", obj).slots.at(0).look;
  EXPECT_EQ(look.metallic, 0.7);
  EXPECT_EQ(look.normal_map.value().image->name, "n.png");
  EXPECT_EQ(look.normal_strength, 0.5);

  folder.write("a.mtl", material);
  EXPECT_FALSE(read("a.obj", obj).slots.at(0).look->normal_map);
  EXPECT_TRUE(says(model.notes.at(0), "bump"));
}

TEST_F(Obj, AStrayVertexFarAwayDoesNotWidenTheWelding) {
  read("a.obj", kObjSquare + "v 1e7 0 0\nf 1 2 3 4");
  EXPECT_EQ(repaired(Rig(model, {}).own_source(model.nodes[1].surfaces)).mesh->triangles.size(), 2);
}

TEST_F(Obj, PointsAreNumberedAsTheFacesFirstUseThem) {
  read("a.obj", "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nf 3 4 5 6 1 2");
  EXPECT_EQ(*repaired(Rig(model, {}).own_source(model.nodes[1].surfaces)).render->followed,
            (Numbers{4, 5, 0, 1, 2, 3}));
}

TEST_F(Obj, TheFramesOfASequenceMayNumberTheirVerticesAnew) {
  folder.write("a_1.obj", kObjSquare + "f 1 2 3 4");
  folder.write("a_2.obj", "v 0 1 5\nv 1 1 5\nv 1 0 5\nv 0 0 5\nf 4 3 2 1");
  folder.write("scene.json", R"({"kiln": 1, "bodies": [
      {"type": "kinematic", "shape": {"type": "mesh", "deform": {"files": "a_#.obj"}}}]})");
  const LoadedScene loaded = read_scene(folder / "scene.json");
  const Shape& shape = loaded.scene.shapes.at(loaded.scene.bodies.at(0).shape);
  const auto& poses = std::get<Mesh>(shape.parts.at(0).primitive).animation->vertices;
  for (std::size_t i = 0; i < 4; ++i) EXPECT_EQ(poses.at(1).at(i), poses[0].at(i) + kUnitZ * 5);
}

}  // namespace
}  // namespace kiln
