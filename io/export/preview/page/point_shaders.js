// GLSL for what faces the eye: particles, and the strokes of overlays. Colours here are in sRGB.

const SPRITE_VARYINGS = `${TAG_VARYINGS}
varying vec2 disc;
flat varying vec4 ball, body, glow;
flat varying float fullness;`;

const SPRITE_VERTEX = `${SPRITE_VARYINGS}
attribute vec4 place; // the centre, then the radius
attribute vec4 colour; // then a puff's opacity
attribute vec4 heat; // the colour that it glows with, then how far that hides its own
attribute vec4 label;
uniform float leastRadius; // at a depth of 1: nothing is drawn smaller than a pixel
void main() {
  disc = position.xy;
  vec4 centre = modelViewMatrix * vec4(place.xyz, 1);
  ball = vec4(centre.xyz, max(place.w, leastRadius * (projectionMatrix * centre).w));
  fullness = max(place.w / ball.w, 0.6);
  body = colour;
  glow = heat;
  tag = label;
  gl_Position = projectionMatrix * vec4(ball.xyz + vec3(disc * ball.w, 0), 1);
}`;

// Gives the normal of the sphere that the sprite stands for, as the eye sees it, and takes its depth.
const BEAD = `${SPRITE_VARYINGS}
uniform mat4 projectionMatrix;
uniform vec3 sun, upward;
float depth;
vec3 bead() {
  if (dot(disc, disc) > 1.0) discard;
  vec3 normal = vec3(disc, sqrt(1.0 - dot(disc, disc)));
  vec4 seen = projectionMatrix * vec4(ball.xyz + normal * ball.w, 1);
  gl_FragDepth = depth = 0.5 + 0.5 * seen.z / seen.w;
  return normal;
}`;

const SPRITE_FRAGMENTS = {
  beads: `${BEAD}
    void main() {
      vec3 normal = bead() * mat3(viewMatrix);
      float light = 0.32 + 0.14 * dot(normal, upward) + 0.8 * max(dot(normal, sun), 0.0);
      gl_FragColor = vec4(mix(body.rgb * pow(light, 1.0 / 2.2), 1.3 * glow.rgb, glow.w), 1);
    }`,
  // The colour is already multiplied by the opacity. A flame adds more light than it hides.
  puffs: `${SPRITE_VARYINGS}
    uniform vec3 sun;
    void main() {
      float depth = max(1.0 - dot(disc, disc), 0.0);
      vec3 lit = body.rgb * (0.9 + 0.35 * dot(vec3(disc, 0) * mat3(viewMatrix), sun));
      gl_FragColor = body.w * fullness * depth * depth * mix(vec4(lit, 1), vec4(glow.rgb, 0.6), glow.w);
    }`,
  shadow: `#include <packing>${BEAD}
    void main() {
      bead();
      gl_FragColor = packDepthToRGBA(depth);
    }`,
  // A puff that has all but faded is not in the way of a click.
  identity: `${BEAD}${IDENTITY}
    void main() {
      bead();
      if (tag.w < 0.1) discard;
      gl_FragColor = identity();
    }`,
  silhouette: `${SPRITE_VARYINGS}${MARK_COLOUR}
    void main() { gl_FragColor = vec4(markColour(), 0.25 * body.w * max(1.0 - dot(disc, disc), 0.0)); }`,
};

const STROKE_VARYINGS = `
flat varying vec4 ends, ink; // the ends are in pixels
flat varying vec2 radii;`;

const STROKE_VERTEX = `${STROKE_VARYINGS}
attribute vec4 from, to; // a point, then the stroke's radius there in the page's pixels
attribute vec4 colour;
uniform vec2 viewSize;
uniform float pixelRatio;
void main() {
  vec4 a = projectionMatrix * modelViewMatrix * vec4(from.xyz, 1);
  vec4 b = projectionMatrix * modelViewMatrix * vec4(to.xyz, 1);
  ends = (vec4(a.xy / a.w, b.xy / b.w) * 0.5 + 0.5) * viewSize.xyxy;
  radii = vec2(from.w, to.w) * pixelRatio;
  ink = colour;
  vec2 along = normalize(ends.zw - ends.xy + vec2(1e-3, 0));
  vec2 margin = (along * position.x + vec2(-along.y, along.x) * position.y) * (max(radii.x, radii.y) + 2.0);
  vec4 end = position.x < 0.0 ? a : b;
  gl_Position = vec4(end.xy / end.w + 2.0 * margin / viewSize, end.z / end.w, 1);
  if (min(a.w, b.w) <= 0.0) gl_Position = vec4(2, 2, 2, 1); // behind the eye
}`;

// A dark rim keeps a stroke clear on any colour.
const STROKE_FRAGMENT = `${STROKE_VARYINGS}
void main() {
  vec2 along = ends.zw - ends.xy, here = gl_FragCoord.xy - ends.xy;
  float share = clamp(dot(here, along) / (dot(along, along) + 1e-6), 0.0, 1.0);
  float outside = length(here - share * along) - mix(radii.x, radii.y, share);
  gl_FragColor = vec4(ink.rgb * clamp(1.0 - outside, 0.3, 1.0), ink.a * clamp(1.0 - outside, 0.0, 1.0));
}`;
