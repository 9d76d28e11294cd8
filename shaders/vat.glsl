// Plays a vertex animation texture of kiln's, in a vertex shader of GLSL ES 3.00, GLSL 3.30 or later.
// docs/reference/games.md gives the layout.

highp vec4 kiln_vat_texel(highp sampler2D vat, highp int index) {
  highp int width = textureSize(vat, 0).x;
  return texelFetch(vat, ivec2(index % width, index / width), 0);
}

highp vec3 kiln_vat_turned(highp vec4 q, highp vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

// Moves a vertex and its normal from the mesh's pose to that at `time`, which is seconds times `samples_per_second`.
// `samples` and that rate are in the extras of the mesh's node, and `track` is the UV set that they name.
void kiln_vat(highp sampler2D vat, highp int samples, highp vec2 track, highp float time, inout highp vec3 position,
              inout highp vec3 normal) {
  highp int start = (int(round(track.x)) + 1024 * int(round(track.y))) * (1 + 2 * samples);
  highp float held = clamp(time, 0.0, float(samples - 1));
  highp float share = fract(held);
  highp int before = start + 1 + 2 * int(held);
  highp int after = share > 0.0 ? before + 2 : before;

  highp vec4 pivot = kiln_vat_texel(vat, start);
  highp vec4 from = kiln_vat_texel(vat, before);
  highp vec4 to = kiln_vat_texel(vat, after);
  highp vec3 shift = mix(from.xyz, to.xyz, share);
  highp float scale = share < 0.5 ? from.w : to.w;
  highp vec4 turn = normalize(mix(kiln_vat_texel(vat, before + 1), kiln_vat_texel(vat, after + 1), share));

  if (pivot.w > 0.5) {  // a vertex of a deformable, whose turn is its normal
    position = (position + shift) * scale;
    normal = turn.xyz;
  } else {
    position = pivot.xyz + shift + scale * kiln_vat_turned(turn, position - pivot.xyz);
    normal = kiln_vat_turned(turn, normal);
  }
}
