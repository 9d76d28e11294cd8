// GLSL for particles and liquids.

const SPRITE_VERTEX = `
layout(location = 0) in vec4 place;  // the centre, then the radius
layout(location = 1) in vec4 paint;  // the colour in sRGB, then a bead's number from 1, or a puff's opacity
layout(location = 2) in vec4 heat;   // the colour that it glows with, then how far that hides its own
uniform mat4 projection;
uniform vec3 spriteRight, spriteTop;
uniform float leastRadius;  // at a depth of 1: nothing is drawn smaller than a pixel
out vec2 disc;
flat out vec4 ball, body, glow;
flat out float fullness;
void main() {
  disc = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
  ball = vec4(place.xyz, max(place.w, leastRadius * (projection * vec4(place.xyz, 1)).w));
  fullness = max(place.w / ball.w, 0.6);
  body = paint;
  glow = heat;
  gl_Position = projection * vec4(ball.xyz + (spriteRight * disc.x + spriteTop * disc.y) * ball.w, 1);
}`;

// Gives the normal of the sphere that the sprite stands for, and takes its depth.
const BEAD = `
uniform mat4 projection;
uniform vec3 spriteRight, spriteTop, spriteBack;
in vec2 disc;
flat in vec4 ball, body, glow;
vec3 bead() {
  if (dot(disc, disc) > 1.0) discard;
  vec3 normal = spriteRight * disc.x + spriteTop * disc.y + spriteBack * sqrt(1.0 - dot(disc, disc));
  vec4 seen = projection * vec4(ball.xyz + normal * ball.w, 1);
  gl_FragDepth = 0.5 + 0.5 * seen.z / seen.w;
  return normal;
}`;

const BEAD_IDENTITY_FRAGMENT = `${BEAD}
out vec4 result;
void main() {
  bead();
  result = vec4((ivec4(body.w) >> ivec4(0, 8, 16, 24)) & 255) / 255.0;
}`;

const BEAD_FRAGMENT = `${LIGHTING}${BEAD}
void main() {
  vec3 normal = bead();
  vec3 light = shaded(pow(body.rgb, vec3(2.2)), ball.xyz + normal * ball.w, normal, 1.0);
  light = mix(light, 2.0 * pow(glow.rgb, vec3(2.2)), glow.w);
  if (body.w == selected) light = mix(light, vec3(1.5, 1.3, 0.9), 0.4);
  result = vec4(developed(light), 1);
}`;

// How far the solid things at this pixel lie behind the fragment.
const CLEARANCE = `
uniform sampler2D depths;
uniform vec2 depthRange;
float clearance() {
  float solid = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
  return depthRange.x * depthRange.y / mix(depthRange.y, depthRange.x, solid) - 1.0 / gl_FragCoord.w;
}`;

// The colour is already multiplied by the opacity. A flame adds more light than it hides.
const PUFF_FRAGMENT = `${CLEARANCE}
uniform vec3 spriteRight, spriteTop, sun;
in vec2 disc;
flat in vec4 ball, body, glow;
flat in float fullness;
out vec4 result;
void main() {
  float depth = max(1.0 - dot(disc, disc), 0.0);
  float cover = body.w * fullness * depth * depth * clamp(0.5 + clearance() / ball.w, 0.0, 1.0);
  vec3 lit = body.rgb * (0.9 + 0.35 * dot(spriteRight * disc.x + spriteTop * disc.y, sun));
  result = cover * mix(vec4(lit, 1), vec4(glow.rgb, 0.6), glow.w);
}`;

// What lies shallow shows through, and the sky is mirrored at a glancing angle.
const LIQUID_FRAGMENT = `${LIGHTING}${CLEARANCE}
in vec3 point, normal, local;
flat in vec4 body;
void main() {
  vec3 facing = normalize(normal), toEye = normalize(eye - point);
  float lit = sunlight(point, facing);
  float mirrored = 0.03 + 0.8 * pow(1.0 - clamp(dot(facing, toEye), 0.0, 1.0), 4.0);
  float glint = lit * pow(max(dot(facing, normalize(sun + toEye)), 0.0), 150.0);
  float opacity = 0.94 - 0.44 * exp(-max(clearance(), 0.0) / 0.03);
  vec3 own = body.rgb * (0.3 + 0.15 * dot(facing, upward) + 0.75 * lit * max(dot(facing, sun), 0.0));
  float skyward = dot(reflect(-toEye, facing), upward);
  vec3 sky = mix(vec3(0.1, 0.13, 0.18), vec3(0.75, 0.87, 1.0), smoothstep(-0.2, 0.6, skyward));
  vec3 light = mix(own, sky, mirrored) + 1.2 * glint;
  if (body.w == selected) light = mix(light, vec3(1.5, 1.3, 0.9), 0.4);
  result = vec4(developed(light), min(opacity + mirrored + glint, 1.0));
}`;
