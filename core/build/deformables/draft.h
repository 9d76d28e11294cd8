// What the builders of the kinds of deformable share.
#pragma once

#include "core/build/stages.h"

namespace kiln {

// One deformable while it is built. Its points are in its own frame until its kind's `make_form` has returned.
struct Draft {
  const spec::AnyDeformable& common;
  spec::Origin origin;
  const SceneFiles::File& file;
  SceneTables& tables;
  BuildContext& context;

  DeformableDescription item;
  Pose pose;                                                           // of its frame, in the scene's world
  std::map<std::string_view, std::vector<std::uint32_t>> places;       // the points that a pin can choose by a word
  double spacing = 0;                                                  // the usual distance between its points
  std::shared_ptr<const std::vector<std::uint32_t>> points_by_vertex;  // of the file that a sheet is made from
  bool renumbers_its_mesh = false;  // it is made from a mesh whose vertices, as the user knows them, are not its points
  const spec::Mesh* source = nullptr;              // that it is made from, if any
  const spec::Field<spec::Name>* scalp = nullptr;  // the body that hair grows on

  double millimetres(double count) const { return count * 1e-3 * context.from_si(1); }
  std::string quoted_name() const { return in_quotes(item.name); }

  Shape shape(const spec::Field<spec::ShapeRef>& given) const;                // which has no plane
  const spec::Mesh* as_mesh(const spec::Field<spec::ShapeRef>& given) const;  // null for any other shape
  void check_point_count(double count, std::string_view fix) const;

  // Both set what exports show, from a mesh in its own frame. With no `followed`, each vertex is the point of its
  // number.
  void show(RenderMesh mesh, std::vector<std::uint32_t> followed = {});
  void show_as(const Shape& shape, const TriangleMesh& surface);  // which was made of that shape
};

void make_form(const spec::Rope& given, Draft& draft);
void make_form(const spec::Hair& given, Draft& draft);
void make_form(const spec::Cloth& given, Draft& draft);
void make_form(const spec::Shell& given, Draft& draft);
void make_form(const spec::SoftBody& given, Draft& draft);

// Its points must be in the world by now.
void add_pins(Draft& draft);

// Finds the places of the pins on other deformables, once all of them are where they start.
void sew_stitches(DeformableScene& scene);

}  // namespace kiln
