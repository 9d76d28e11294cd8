// A camera that orbits a target. Angles are in degrees; at a yaw of 0 it looks from the front, with x to the right.

const VIEW_SLOPE = Math.tan(radians(16)); // half the field of view, upwards

class Camera {
  yaw = 32;
  pitch = 22;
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

  // Moves the scene by shares of the view's height.
  pan(across, up) {
    const [right, top] = this.axes;
    const height = 2 * VIEW_SLOPE * this.distance;
    this.target = subtract(this.target, add(scale(right, across * height), scale(top, up * height)));
  }

  zoom(factor) {
    this.distance = clamp(this.distance / factor, 1e-5, 1e9);
  }

  // Comes as near as it can with every corner of the bounds in view.
  frame({ low, high }, aspect) {
    const [right, top, back] = this.axes;
    const half = scale(subtract(high, low), 0.55);
    this.target = mix(low, high, 0.5);
    this.distance = 0;
    for (let bits = 0; bits < 8; ++bits) {
      const corner = half.map((value, axis) => ((bits >> axis) & 1 ? value : -value));
      const spread = Math.max(Math.abs(dot(corner, right)) / aspect, Math.abs(dot(corner, top)));
      this.distance = Math.max(this.distance, dot(corner, back) + spread / VIEW_SLOPE);
    }
  }
}
