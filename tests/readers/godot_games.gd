# Runs inside Godot 3: plays the files that play.json names, and writes the corners of their triangles to seen.json.
extends SceneTree


func _init():
	var file = File.new()
	file.open("res://play.json", File.READ)
	var task = parse_json(file.get_as_text())
	yield(self, "idle_frame")
	var seen = {}
	for name in task.files:
		var scene = load("res://" + name).instance()
		root.add_child(scene)
		var player = scene.get_node("AnimationPlayer")
		player.playback_process_mode = AnimationPlayer.ANIMATION_PROCESS_MANUAL
		player.play("bake")
		seen[name] = []
		for sample in range(task.samples):
			player.seek(sample / task.fps, true)
			seen[name].append(corners_below(scene))
		scene.free()
	file.open("res://seen.json", File.WRITE)
	file.store_string(to_json(seen))
	file.close()
	quit()


func corners_below(node):
	var corners = []
	if node is MeshInstance and node.name != "ground":
		for surface in node.mesh.get_surface_count():
			var points = posed(node, surface)
			for index in node.mesh.surface_get_arrays(surface)[Mesh.ARRAY_INDEX]:
				corners.append([points[index].x, points[index].y, points[index].z])
	for child in node.get_children():
		corners += corners_below(child)
	return corners


# With no screen nothing is drawn, so this applies the weights and the bones that Godot has animated.
func posed(node, surface):
	var arrays = node.mesh.surface_get_arrays(surface)
	var shapes = node.mesh.surface_get_blend_shape_arrays(surface)
	var points = []
	for i in arrays[Mesh.ARRAY_VERTEX].size():
		var rest = arrays[Mesh.ARRAY_VERTEX][i]
		var point = rest
		for shape in shapes.size():
			var weight = node.get("blend_shapes/" + node.mesh.get_blend_shape_name(shape))
			point += (shapes[shape][Mesh.ARRAY_VERTEX][i] - rest) * weight
		if node.skin:
			var skeleton = node.get_node(node.skeleton)
			var bind = arrays[Mesh.ARRAY_BONES][4 * i]
			var bone = skeleton.find_bone(node.skin.get_bind_name(bind))
			point = (skeleton.get_bone_global_pose(bone) * node.skin.get_bind_pose(bind)).xform(point)
		points.append(node.global_transform.xform(point))
	return points
