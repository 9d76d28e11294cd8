// Vectors and quaternions (x, y, z, w) as plain arrays.

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const scale = (a, k) => [a[0] * k, a[1] * k, a[2] * k];
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const norm = (a) => Math.sqrt(dot(a, a));
const normalize = (a) => scale(a, 1 / norm(a));
const mix = (a, b, t) => add(a, scale(subtract(b, a), t));
const radians = (degrees) => (degrees * Math.PI) / 180;

function rotate(q, v) {
  const t = scale(cross(q, v), 2);
  return add(add(v, scale(t, q[3])), cross(q, t));
}

// Along the short arc.
function slerp(a, b, t) {
  const cosine = dot(a, b) + a[3] * b[3];
  const angle = Math.acos(Math.min(1, Math.abs(cosine)));
  const weight = (share) => (angle < 1e-2 ? share : Math.sin(share * angle) / Math.sin(angle));
  const ofA = weight(1 - t);
  const ofB = cosine < 0 ? -weight(t) : weight(t);
  return a.map((value, i) => value * ofA + b[i] * ofB);
}

// Right-handed axes whose third is the unit vector `back`, and whose second leans towards `up`.
function axesAbout(back, up) {
  const side = cross(up, back);
  const right = norm(side) > 1e-6 ? normalize(side) : [1, 0, 0];
  return [right, cross(back, right), back];
}

const pointAt = (positions, i) => [positions[3 * i], positions[3 * i + 1], positions[3 * i + 2]];

const rounded = (value, digits = 4) =>
  Number(value.toPrecision(digits)).toLocaleString("en", { maximumSignificantDigits: digits });
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
