// GLSL for solids: what is added to the standard material of three.js, and the passes that need no lighting.

const glslColour = (colour) => `vec3(${colour.map((value) => value.toFixed(3))})`;

const ROWS_IN_A_LINE = 256;
const ROW_CELLS = 5;

// Reads the table of poses.js. A vertex is placed by one row and painted by another.
const POSED = `
attribute vec2 rows;
uniform highp sampler2D poses;
vec4 cell(float row, int i) {
  return texelFetch(poses, ivec2(int(row) % ${ROWS_IN_A_LINE} * ${ROW_CELLS} + i, int(row) / ${ROWS_IN_A_LINE}), 0);
}
vec3 turned(vec3 v) {
  vec4 q = cell(rows.x, 1);
  return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}
vec3 placed(vec3 v) {
  vec4 placement = cell(rows.x, 0);
  return placement.xyz + turned(v * placement.w);
}`;

const SURFACE_VARYINGS = `
flat varying vec3 paint;
varying vec4 marking; // from the middle of a round shape, then how strongly it is quartered to show its spin
varying vec4 uvSets;
uniform vec3 upward, sun;`;

// Each replaces the chunk of that name, which "$&" stands for.
const SURFACE_VERTEX = {
  common: `$&${POSED}${SURFACE_VARYINGS}
    attribute vec2 secondUv;
    uniform float shadowTexel;`,
  beginnormal_vertex: `vec3 objectNormal = turned(normal);`,
  begin_vertex: `
    vec3 transformed = placed(position);
    paint = cell(rows.y, 2).rgb;
    marking = vec4(position - cell(rows.x, 4).xyz, cell(rows.x, 4).w);
    uvSets = vec4(uv, secondUv);`,
  // A surface is lifted towards the sun, so that it does not shadow itself.
  shadowmap_vertex: `
    worldPosition.xyz += (2.0 * sign(dot(objectNormal, sun)) * objectNormal + sun) * shadowTexel;
    $&`,
};

const SURFACE_FRAGMENT = {
  common: `$&${SURFACE_VARYINGS}
    // The last number of \`place\` chooses the set of UVs, and \`channels\` moves a single number to where it is read.
    vec4 readMap(sampler2D map, mat3 place, mat4 channels) {
      return channels * texture2D(map, (place * vec3(place[2][2] > 0.5 ? uvSets.zw : uvSets.xy, 1)).xy);
    }
    #ifdef PLANE
      uniform vec4 grid; // its offset, the side of a cell, and how far that has grown towards the next size
      float gridLines(float side) {
        vec2 at = (marking.xy + grid.xy) / side, width = fwidth(at);
        vec2 line = (1.0 - min(abs(fract(at + 0.5) - 0.5) / width, 1.0)) * (1.0 - smoothstep(0.04, 0.3, width));
        return max(line.x, line.y);
      }
    #endif`,
  color_fragment: `$&
    #ifdef PAINTED
      vec3 quarter = clamp(marking.xyz / (fwidth(marking.xyz) + 1e-12), -1.0, 1.0);
      diffuseColor.rgb *= paint * (1.0 + marking.w * quarter.x * quarter.y * quarter.z);
      if (!gl_FrontFacing) diffuseColor.rgb *= 0.75; // which tells the folds of cloth apart
    #endif
    #ifdef PLANE
      float lines = max(gridLines(grid.z) * 0.5 * (1.0 - grid.w), gridLines(grid.z * 10.0) * (1.0 - 0.5 * grid.w));
      lines = max(lines, gridLines(grid.z * 100.0));
      diffuseColor.rgb *= 1.0 + 0.75 * lines;
    #endif`,
  // A plain sky to mirror, without which metal would be black.
  lights_fragment_maps: `
    float skyward = dot(reflect(-geometry.viewDir, normal), mat3(viewMatrix) * upward);
    radiance += mix(vec3(0.16, 0.16, 0.18), vec3(0.62, 0.7, 0.85), smoothstep(-0.3 - roughnessFactor, 0.5, skyward));`,
  fog_fragment: `
    #ifdef PLANE
      float away = length(marking.xy);
      float nearness = exp(-14.0 * away * away) * (1.0 - smoothstep(0.5, 1.0, away));
      if (opacity == 1.0) gl_FragColor.rgb = mix(${glslColour(BACKDROP_COLOUR)}, gl_FragColor.rgb, nearness);
      else gl_FragColor = vec4(1.3 * gl_FragColor.rgb, mix(opacity, 0.5, lines) * (1.0 - smoothstep(0.3, 1.0, away)));
    #endif`,
};

const SHADOW_VERTEX = { common: `$&${POSED}`, begin_vertex: `vec3 transformed = placed(position);` };

const TAG_VARYINGS = `
flat varying vec4 tag; // the object's mark, the opacity of its edges, its number from 1, and how much of it is left`;

const TAGGED_VERTEX = `${POSED}${TAG_VARYINGS}
uniform float nudge; // towards the eye, so that an edge shows on its faces
varying float facing;
void main() {
  tag = cell(rows.y, 3);
  vec4 seen = modelViewMatrix * vec4(placed(position), 1);
  facing = dot(normalMatrix * turned(normal), normalize(-seen.xyz));
  gl_Position = projectionMatrix * seen;
  #ifdef EDGES
    gl_Position.z -= nudge;
  #endif
  #ifdef SILHOUETTE
    if (tag.x == 0.0 && rows.x == rows.y) gl_Position = vec4(2, 2, 2, 1);
  #endif
}`;

const IDENTITY = `
uniform float skipped;
vec4 identity() {
  if (tag.z == skipped) discard;
  return vec4((ivec4(tag.z) >> ivec4(0, 8, 16, 24)) & 255) / 255.0;
}`;

const MARK_COLOUR = `
vec3 markColour() {
  if (tag.x == 0.0) discard;
  return vec3[](${Object.values(MARK_PAINTS).map(({ colour }) => glslColour(colour))})[int(tag.x) - 1];
}`;

const IDENTITY_FRAGMENT = `${TAG_VARYINGS}${IDENTITY}
void main() { gl_FragColor = identity(); }`;

const SILHOUETTE_FRAGMENT = `${TAG_VARYINGS}${MARK_COLOUR}
varying float facing;
void main() {
  float middle = int(tag.x) == ${WARNED} ? 0.6 : 0.36; // a pale tint leaves the texture of a selected body in view
  gl_FragColor = vec4(markColour(), mix(0.9, middle, smoothstep(0.0, 0.6, abs(facing))));
}`;

const EDGE_FRAGMENT = `${TAG_VARYINGS}
void main() { gl_FragColor = vec4(0.04, 0.03, 0.04, tag.y); }`;
