// A camera that orbits a target. Angles are in degrees; at a yaw of 0 it looks from the front, with x to the right.

const VIEW_SLOPE = Math.tan(radians(16)); // half the field of view, upwards
const VIEW_ASPECT = 16 / 10; // every window shows at least a picture of this shape, so that a view is the same in all
const FIRST_ANGLES = { yaw: 32, pitch: 22 };

// Half the field of view upwards, in a window of any shape.
const slopeFor = (aspect) => VIEW_SLOPE * Math.max(1, VIEW_ASPECT / aspect);

class Camera {
  yaw = FIRST_ANGLES.yaw;
  pitch = FIRST_ANGLES.pitch;
  distance = 1;
  target = [0, 0, 0];

  constructor(upward) {
    this.upward = upward;
  }

  // The unit vector from the target towards a viewer at these angles.
  direction(yaw, pitch) {
    const front = cross([1, 0, 0], this.upward);
    const level = add(scale(front, Math.cos(radians(yaw))), [Math.sin(radians(yaw)), 0, 0]);
    return add(scale(level, Math.cos(radians(pitch))), scale(this.upward, Math.sin(radians(pitch))));
  }

  get axes() {
    return axesAbout(this.direction(this.yaw, this.pitch), this.upward);
  }

  orbit(yaw, pitch) {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -89.9, 89.9);
  }

  // Moves the scene by shares of the height of a window.
  pan(across, up, aspect = VIEW_ASPECT) {
    const [right, top] = this.axes;
    const height = 2 * slopeFor(aspect) * this.distance;
    this.target = subtract(this.target, add(scale(right, across * height), scale(top, up * height)));
  }

  zoom(factor) {
    this.distance = clamp(this.distance / factor, 1e-5, 1e9);
  }

  // The least distance at which every corner of the bounds is in view.
  distanceFor({ low, high }) {
    const [right, top, back] = this.axes;
    const half = scale(subtract(high, low), 0.55);
    let distance = 1e-5;
    for (let bits = 0; bits < 8; ++bits) {
      const corner = half.map((value, axis) => ((bits >> axis) & 1 ? value : -value));
      const spread = Math.max(Math.abs(dot(corner, right)) / VIEW_ASPECT, Math.abs(dot(corner, top)));
      distance = Math.max(distance, dot(corner, back) + spread / VIEW_SLOPE);
    }
    return distance;
  }

  frame(bounds) {
    this.target = mix(bounds.low, bounds.high, 0.5);
    this.distance = this.distanceFor(bounds);
  }

  // All is drawn about the target and in units of the distance, so that single precision serves any size and place.
  near(point) {
    return scale(subtract(point, this.target), 1 / this.distance);
  }
}
