// GLSL. Positions are relative to the camera's target, in units of its distance, so that single precision serves
// scenes of any size and place. Colours are linear until `developed`.

const GLSL_HEADER = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler2DShadow;
`;

const SCREEN_VERTEX = `
out vec2 screen;
void main() {
  screen = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  gl_Position = vec4(screen, 1, 1);
}`;

const BODY_VERTEX = `
layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec4 placement;  // the position, then the scale
layout(location = 3) in vec4 rotation;
layout(location = 4) in vec4 paint;      // the colour, then the body's number from 1
uniform mat4 projection;
uniform float nudge;  // towards the eye, so that an edge shows on its faces
out vec3 point, normal, local;
flat out vec4 body;
vec3 turned(vec3 v) { return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v); }
void main() {
  local = vertex;
  point = placement.xyz + turned(vertex * placement.w);
  normal = turned(vertexNormal);
  body = paint;
  gl_Position = projection * vec4(point, 1) - vec4(0, 0, nudge, 0);
}`;

const PLANE_VERTEX = `
uniform mat4 projection;
uniform vec3 planeCentre, planeU, planeV;
uniform float planeReach;
out vec3 point;
out vec2 onPlane;
flat out vec4 body;
uniform vec4 planePaint;
void main() {
  onPlane = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * planeReach;
  point = planeCentre + planeU * onPlane.x + planeV * onPlane.y;
  body = planePaint;
  gl_Position = projection * vec4(point, 1);
}`;

const DEPTH_FRAGMENT = `void main() {}`;

const IDENTITY_FRAGMENT = `
flat in vec4 body;
out vec4 result;
void main() { result = vec4((ivec4(body.w) >> ivec4(0, 8, 16, 24)) & 255) / 255.0; }`;

// Points that fill the unit disc evenly.
const SPIRAL = `
vec2 spiral(int i, int count, float turn) {
  float angle = float(i) * 2.39996 + turn;
  return sqrt((float(i) + 0.5) / float(count)) * vec2(cos(angle), sin(angle));
}`;

// How much of the sky each pixel sees, judged from the depths around it. The pattern repeats every 4 pixels.
const OCCLUSION_FRAGMENT = `${SPIRAL}
uniform sampler2D depths;
uniform vec2 slopes, depthRange;
in vec2 screen;
out vec4 result;
vec3 seenAt(vec2 at) {
  vec2 size = vec2(textureSize(depths, 0));
  vec2 uv = (floor((at * 0.5 + 0.5) * size) + 0.5) / size;
  float depth = depthRange.x * depthRange.y / mix(depthRange.y, depthRange.x, texture(depths, uv).r);
  return vec3((uv * 2.0 - 1.0) * slopes, -1) * depth;
}
vec3 slopeAlong(vec3 here, vec2 offset) {
  vec3 ahead = seenAt(screen + offset) - here, behind = here - seenAt(screen - offset);
  return abs(ahead.z) < abs(behind.z) ? ahead : behind;
}
void main() {
  const int TAPS = 12;
  const float REACH = 0.09;  // of half the view's height
  vec2 pixel = 2.0 / vec2(textureSize(depths, 0));
  vec3 here = seenAt(screen);
  vec3 normal = normalize(cross(slopeAlong(here, vec2(pixel.x, 0)), slopeAlong(here, vec2(0, pixel.y))));
  ivec2 cell = ivec2(gl_FragCoord.xy) & 3;
  float phase = float((cell.x * 4 + cell.y) * 7 % 16) / 16.0, radius = REACH * slopes.y * -here.z, hidden = 0.0;
  for (int i = 0; i < TAPS; ++i) {
    vec2 tap = spiral(i, TAPS, phase * 6.2832);
    vec3 to = seenAt(screen + tap * length(tap) * (0.7 + 0.6 * phase) * REACH * slopes.y / slopes) - here;
    float span = length(to) + 1e-7;
    hidden += max(dot(to, normal) / span - 0.12, 0.0) * (1.0 - smoothstep(radius, 3.0 * radius, span));
  }
  result = vec4(clamp(1.0 - 2.3 * hidden / float(TAPS), 0.12, 1.0));
}`;

const BLUR_FRAGMENT = `
uniform sampler2D source;
out vec4 result;
void main() {
  vec2 pixel = 1.0 / vec2(textureSize(source, 0));
  result = vec4(0);
  for (int i = 0; i < 4; ++i) {  // each tap lies between four pixels
    result += 0.25 * texture(source, (gl_FragCoord.xy + vec2(i & 1, i >> 1) * 2.0 - 1.5) * pixel);
  }
}`;

const LIGHTING = `${SPIRAL}
uniform vec3 eye, upward, sun;
uniform vec2 viewSize;
uniform mat4 sunProjection;
uniform float shadowTexel, selected;
uniform sampler2DShadow shadows;
uniform sampler2D openness;
uniform vec4 firelight;  // the middle of the flames, then the area that they glow with
out vec4 result;

vec3 backdrop() {
  vec2 at = gl_FragCoord.xy / viewSize;
  return mix(vec3(0.046, 0.057, 0.080), vec3(0.020, 0.025, 0.038), smoothstep(0.0, 1.0, at.y));
}

float sunlight(vec3 point, vec3 normal) {
  const int TAPS = 10;
  vec3 at = (sunProjection * vec4(point + (normal * 3.0 + sun) * shadowTexel, 1)).xyz;
  vec2 spread = 2.2 / vec2(textureSize(shadows, 0));
  float lit = 0.0;
  for (int i = 0; i < TAPS; ++i) lit += texture(shadows, at * 0.5 + 0.5 + vec3(spiral(i, TAPS, 0.0) * spread, 0));
  return mix(lit / float(TAPS), 1.0, smoothstep(0.9, 1.0, max(abs(at.x), max(abs(at.y), abs(at.z)))));
}

vec3 shaded(vec3 colour, vec3 point, vec3 normal, float gloss) {
  vec3 toEye = normalize(eye - point);
  float open = texture(openness, gl_FragCoord.xy / viewSize).r;
  vec3 direct = vec3(1.22, 1.10, 0.93) * max(dot(normal, sun), 0.0) * sunlight(point, normal) * mix(open, 1.0, 0.55);
  vec3 sky = mix(vec3(0.19, 0.17, 0.17), vec3(0.33, 0.39, 0.50), dot(normal, upward) * 0.5 + 0.5);
  float facing = clamp(dot(normal, toEye), 0.0, 1.0);
  float highlight = 0.22 * pow(max(dot(normal, normalize(sun + toEye)), 0.0), 60.0);
  vec3 toFire = firelight.xyz - point;
  float warmth = firelight.w / (dot(toFire, toFire) + firelight.w + 1e-12);
  vec3 fire = vec3(1.5, 0.55, 0.12) * warmth * max(dot(normal, toFire), 0.0) / (length(toFire) + 1e-9);
  return colour * (direct + (sky + 0.12 * facing + fire) * open) +
         gloss * (direct * highlight + sky * open * 0.2 * pow(1.0 - facing, 4.0));
}

// Rolls off the highlights, darkens the corners, encodes for the screen, and dithers to hide bands.
vec3 developed(vec3 light) {
  vec2 fromMiddle = gl_FragCoord.xy / viewSize - 0.5;
  light *= 1.0 - 0.7 * dot(fromMiddle, fromMiddle);
  light = 1.15 * light * inversesqrt(1.0 + 0.7 * light * light);
  float noise = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.00584))));
  return pow(light, vec3(1.0 / 2.2)) + (noise - 0.5) / 255.0;
}`;

const BACKDROP_FRAGMENT = `${LIGHTING}
void main() { result = vec4(developed(backdrop()), 1); }`;

const BODY_FRAGMENT = `${LIGHTING}
uniform vec4 lining;   // the colour of inner faces, then 1 while they are drawn
uniform vec4 marking;  // the middle of a round shape, then how strongly it is quartered to show its spin
uniform float backShade;  // how much darker the back of a cloth is, which tells its folds apart
uniform float gloss;
in vec3 point, normal, local;
flat in vec4 body;
void main() {
  vec3 facing = normalize(gl_FrontFacing ? normal : -normal);
  vec3 offset = local - marking.xyz, side = clamp(offset / (fwidth(offset) + 1e-12), -1.0, 1.0);
  vec3 colour = mix(body.rgb, lining.rgb, lining.w) * (1.0 + marking.w * side.x * side.y * side.z);
  vec3 light = shaded(gl_FrontFacing ? colour : colour * (1.0 - backShade), point, facing, gloss);
  if (body.w == selected) light = mix(light, vec3(1.5, 1.3, 0.9), 0.4);
  result = vec4(developed(light), 1);
}`;

const EDGE_FRAGMENT = `
uniform float edgeOpacity, selected;
flat in vec4 body;
out vec4 result;
void main() { result = body.w == selected ? vec4(1) : vec4(0.04, 0.03, 0.04, edgeOpacity); }`;

const TRAIL_FRAGMENT = `
flat in vec4 body;
out vec4 result;
void main() { result = body; }`;

const PLANE_FRAGMENT = `${LIGHTING}
uniform vec3 planeNormal;
uniform vec2 gridOffset;
uniform float planeReach, planeOpacity, gridCell, gridBlend;
in vec3 point;
in vec2 onPlane;
flat in vec4 body;
float gridLines(float cell) {
  vec2 at = (onPlane + gridOffset) / cell, width = fwidth(at);
  vec2 line = (1.0 - min(abs(fract(at + 0.5) - 0.5) / width, 1.0)) * (1.0 - smoothstep(0.04, 0.3, width));
  return max(line.x, line.y);
}
void main() {
  float fine = gridLines(gridCell) * 0.5 * (1.0 - gridBlend);
  float middle = gridLines(gridCell * 10.0) * (1.0 - 0.5 * gridBlend);
  float grid = max(max(fine, middle), gridLines(gridCell * 100.0));
  vec3 light = shaded(body.rgb * (1.0 + 0.75 * grid), point, planeNormal, 0.0);
  float away = length(onPlane) / planeReach;
  if (planeOpacity == 1.0) {
    result = vec4(developed(mix(backdrop(), light, exp(-14.0 * away * away) * (1.0 - smoothstep(0.5, 1.0, away)))), 1);
  } else {
    result = vec4(developed(light + body.rgb), mix(planeOpacity, 0.5, grid) * (1.0 - smoothstep(0.3, 1.0, away)));
  }
}`;
