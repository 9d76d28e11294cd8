#include "io/platform/encoding.h"
#include "io/platform/input_file.h"
#include "tests/io/fbx/fbx_files.h"

namespace kiln {
namespace {

const std::string kSampleFolder = "/usr/share/assimp/models/";  // Debian's assimp-testmodels

TEST_F(FbxFile, AMeshKeepsItsControlPointsPolygonsAndLayers) {
  const auto element = [](const std::string& name, const std::string& mapping, const std::string& body) {
    return name + " {\nMappingInformationType: \"" + mapping + "\"\n" + body + "}\n";
  };
  const int model = add_mesh(
      "sheet", "", 0,
      array("Vertices", "9,9,9, 1000000.001,0,0, 1,1,0, 0,1,0, 0,0,0") +
          array("PolygonVertexIndex", "0,-2, 4,1,2,-4, 3,2,-1") +
          element("LayerElementNormal: 0", "ByPolygon", array("Normals", "1,0,0, 0,0,2, 0,1,0")) +
          element("LayerElementUV: 1", "ByVertice", "Name: \"light\"\n" + array("UV", "0,0, 0,1, 0,2, 0,3, 0,4")) +
          element("LayerElementUV: 0", "ByPolygonVertex",
                  array("UV", "1,1, 2,2") + array("UVIndex", "0,0, 1,0,0,0, -1,0,0")) +
          element("LayerElementColor: 0", "AllSame", array("Colors", "1,0.5,0,0.5")) +
          element("LayerElementMaterial: 0", "ByPolygon", array("Materials", "0,1,0")));
  for (const char* name : {"wood", "iron"}) add("Material", name, "", "", model);
  const RenderMesh& mesh = *read().surfaces[0].mesh;
  EXPECT_EQ(mesh.vertices[1].x, 1000000.001);
  EXPECT_EQ(mesh.face_sizes, (std::vector<std::uint32_t>{4, 3}));
  EXPECT_EQ(mesh.corners, (std::vector<std::uint32_t>{4, 1, 2, 3, 3, 2, 0}));
  EXPECT_EQ(file.points_and_lines, 1);
  EXPECT_EQ(mesh.at(mesh.normals, 0), (Float3{0, 0, 1}));
  EXPECT_EQ(mesh.at(mesh.uv_sets[0].uvs, 0), (Float2{2, 2}));
  EXPECT_EQ(mesh.uv_sets[1].name, "light");
  EXPECT_EQ(mesh.at(mesh.uv_sets[1].uvs, 0), (Float2{0, 4}));
  EXPECT_NEAR(mesh.at(mesh.colours, 6)[1], 0.214, 1e-3);
  EXPECT_EQ(mesh.slots[mesh.slot_of(0)].look->name, "iron");
  EXPECT_TRUE(file.numbers_points_by_first_use);
  EXPECT_EQ(notes(), "");
}

TEST_F(FbxFile, PointsAreNumberedMaterialByMaterial) {
  const int model = add_mesh("flag", "", 0,
                             array("Vertices", "0,0,0, 1,0,0, 0,1,0, 1,1,0, 0,2,0") +
                                 array("PolygonVertexIndex", "0,1,-3, 2,1,-4, 2,3,-5") + "LayerElementMaterial: 0 {\n" +
                                 array("Materials", "1,0,1") + "}\n");
  for (const char* name : {"red", "white"}) add("Material", name, "", "", model);
  const MeshFile loaded = read();
  const SourceMesh source = Rig(loaded, {}).own_source(loaded.nodes[1].surfaces);
  EXPECT_EQ(source.mesh.triangles, (std::vector<Triangle>{{0, 1, 2}, {2, 3, 4}, {2, 1, 3}}));
  EXPECT_EQ(source.render.mesh->face_slots, (std::vector<std::uint32_t>{1, 0, 1}));
}

TEST_F(FbxFile, TexturesAreEmbeddedFoundOrNoted) {
  const std::string image = read_input(kSampleFolder + "glTF2/BoxTextured-glTF/CesiumLogoFlat.png", 1 << 20);
  folder.write("bricks.png", image);
  const int material = add("Material", "wall", "", properties(property("DiffuseColor", "0,0,0")), add_mesh("wall"));
  add("Texture", "", "", properties(property("Scaling", "2,3,1")) + "FileName: \"D:\\art\\maps\\bricks.png\"\n",
      material, "DiffuseColor");
  add("Texture", "", "", "FileName: \"lost.png\"\n", material, "EmissiveColor");
  add("Video", "", "Clip", "Filename: \"C:/bumps.png\"\nContent: ,\n\"" + base64(image) + "\"\n",
      add("Texture", "", "", "FileName: \"C:/bumps.png\"\n", material, "NormalMap"));
  const Look& look = *read().surfaces[0].mesh->slots[0].look;
  ASSERT_TRUE(look.colour_map && look.normal_map);
  EXPECT_EQ(look.colour[0], 1);
  EXPECT_EQ(look.colour_map->scale[1], 3);
  EXPECT_EQ(file.files.back(), folder / "bricks.png");
  EXPECT_TRUE(look.normal_map->image->bytes == image);
  EXPECT_FALSE(look.emission_map);
  EXPECT_TRUE(says(notes(), "lost.png"));
}

TEST_F(FbxFile, NamesAndUserPropertiesAreKept) {
  add_mesh("set:caf\xe9", property("id", "\"a &quot;b&quot;\"", "U") + property("mass", "2.5,0,10", "A+U") +
                              property("UDP3DSMAX", "\"kind = prop&cr;&lf;\"", "U") + property("Visibility", "1", "A"));
  EXPECT_EQ(read().nodes[1].name, "set:café");
  EXPECT_EQ(file.nodes[1].extras,
            (std::map<std::string, std::string>{{"id", "a \"b\""}, {"kind", "prop"}, {"mass", "2.5"}}));
}

TEST_F(FbxFile, WhatIsNotReadIsNoted) {
  add("Geometry", "", "NurbsSurface", "", add("Model", "vase", "NurbsSurface", "", 0));
  EXPECT_TRUE(says(refusal(text()), "convert it to polygons"));
  const int model = add_mesh("flag", "", 0, triangle() + "Smoothness: 2\nPreviewDivisionLevels: 2\n");
  add("Deformer", "", "VertexCacheDeformer", "", model + 1);
  add("Constraint", "aim", "Aim", "", -1);
  read();
  for (const char* part : {"NURBS", "subdivision", "geometry cache", "constraint"}) EXPECT_TRUE(says(notes(), part));
}

TEST_F(FbxFile, OldVersionsAreRefusedWithTheWayToExportAgain) {
  EXPECT_TRUE(says(refusal("; FBX 6.1.0 project file\n"), "model.fbx: this is FBX 6.1"));
  EXPECT_TRUE(says(refusal(std::string("Kaydara FBX Binary  \0\x1a\0\xd4\x17\0\0", 27)), "FBX 2011 or later"));
}

TEST_F(FbxFile, DeepNodesAndLoopsAreRefused) {
  const int first = add("Model", "a", "Null", "", -1);
  connect(first, add_mesh("b", "", first));
  EXPECT_TRUE(says(refusal(text()), "its own ancestor"));
  int parent = 0;
  for (int i = 0; i < 20'000; ++i) parent = add("Model", "link", "Null", "", parent);
  EXPECT_TRUE(says(refusal(text()), "limit of 1000"));
  std::string records;
  for (int i = 0; i < 20'000; ++i) records += "A: {\n";
  EXPECT_TRUE(says(refusal(records), "nested too deeply"));
}

TEST_F(FbxFile, AFileThatIsCutOffIsRefused) {
  add_mesh("a");
  for (const std::string& whole : {text(), read_input(kSampleFolder + "FBX/box.fbx", 1 << 20)}) {
    EXPECT_EQ(refusal(whole), "accepted");
    for (std::size_t size = 1; size < whole.find("Connections") + 20; size += whole.size() / 97)
      EXPECT_TRUE(says(refusal(whole.substr(0, size)), "model.fbx: ")) << size;
  }
}

}  // namespace
}  // namespace kiln
