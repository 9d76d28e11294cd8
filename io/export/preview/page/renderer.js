// Draws a view in four passes: shadows, body numbers with depth, ambient occlusion, and the picture.

const SHADOW_SIZE = 3072;
const SHADOW_REACH = 0.8; // around the target, in camera distances, as are the depths
const DEPTH_RANGE = [0.02, 200];
const SUN = { yaw: -38, pitch: 47 };

class Renderer {
  #drawables = new Map(); // by shot: its trails, its points, and its batches for each geometry
  #targets = null;

  constructor(canvas, shadowSize = SHADOW_SIZE) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) throw new Error("this browser gives no WebGL 2. Turn on graphics acceleration, or try another browser.");
    Object.assign(this, { gl, canvas, noVertices: gl.createVertexArray() });
    this.shadows = new Target(gl, shadowSize, shadowSize, { depth: gl.LINEAR });
    this.programs = {
      shadow: new Program(gl, BODY_VERTEX, DEPTH_FRAGMENT),
      bodyIdentity: new Program(gl, BODY_VERTEX, IDENTITY_FRAGMENT),
      planeIdentity: new Program(gl, PLANE_VERTEX, IDENTITY_FRAGMENT),
      occlusion: new Program(gl, SCREEN_VERTEX, OCCLUSION_FRAGMENT),
      blur: new Program(gl, SCREEN_VERTEX, BLUR_FRAGMENT),
      backdrop: new Program(gl, SCREEN_VERTEX, BACKDROP_FRAGMENT),
      body: new Program(gl, BODY_VERTEX, BODY_FRAGMENT),
      edge: new Program(gl, BODY_VERTEX, EDGE_FRAGMENT),
      trail: new Program(gl, BODY_VERTEX, TRAIL_FRAGMENT),
      plane: new Program(gl, PLANE_VERTEX, PLANE_FRAGMENT),
    };
    // These are compiled only for a shot that needs them.
    const onDemand = (vertex, fragment, program = null) => () => (program ??= new Program(gl, vertex, fragment));
    this.pointPrograms = {
      beadIdentity: onDemand(SPRITE_VERTEX, BEAD_IDENTITY_FRAGMENT),
      bead: onDemand(SPRITE_VERTEX, BEAD_FRAGMENT),
      puff: onDemand(SPRITE_VERTEX, PUFF_FRAGMENT),
      liquid: onDemand(BODY_VERTEX, LIQUID_FRAGMENT),
    };
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  resize(width, height) {
    if (this.#targets && this.canvas.width === width && this.canvas.height === height) return;
    const { gl } = this;
    Object.assign(this.canvas, { width, height });
    Object.values(this.#targets ?? {}).forEach((target) => target.release());
    this.#targets = {
      identities: new Target(gl, width, height, { colour: gl.NEAREST, depth: gl.NEAREST }),
      occlusion: new Target(gl, width, height, { colour: gl.LINEAR }),
      blurred: new Target(gl, width, height, { colour: gl.LINEAR }),
    };
  }

  draw(view) {
    const { gl } = this;
    const { shot, geometry } = view;
    if (!this.#drawables.has(shot)) {
      this.#drawables.set(shot, { trails: makeTrails(gl, shot), points: new PointStage(gl, shot) });
    }
    const { points } = this.#drawables.get(shot);
    const batches = (this.#drawables.get(shot)[geometry] ??= [
      ...makeBatches(gl, shot, geometry),
      ...makeDebrisBatches(gl, shot),
    ]);
    for (const part of [...batches, points]) part.update(view);
    const planes = planesOf(view);
    const floors = planes.filter((plane) => plane.planeOpacity === FLOOR);
    const walls = planes.filter((plane) => plane.planeOpacity !== FLOOR);
    const uniforms = { ...this.#uniforms(view), firelight: points.firelight };
    this.#drawShadows(batches, points, uniforms);
    this.#drawIdentities(batches, points, floors, uniforms);
    this.#drawOcclusion(uniforms);
    this.#drawPicture(batches, points, floors, uniforms, view);
    this.#drawOverlays(batches, walls, uniforms, view);
    this.#drawLiquidsAndPuffs(points, uniforms);
  }

  // The body last drawn at this place, given in shares of the canvas from its top left, or -1.
  bodyAt(across, down) {
    const { gl, canvas } = this;
    const pixel = new Uint8Array(4);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#targets.identities.framebuffer);
    gl.readPixels(across * canvas.width, (1 - down) * canvas.height, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return new DataView(pixel.buffer).getUint32(0, true) - 1;
  }

  #uniforms({ camera, selected }) {
    const { width, height } = this.canvas;
    const { axes, upward } = camera;
    const slopes = [(VIEW_SLOPE * width) / height, VIEW_SLOPE];
    const sun = camera.direction(SUN.yaw, SUN.pitch);
    return {
      projection: multiply(perspective(slopes, ...DEPTH_RANGE), viewMatrix(axes, axes[2])),
      sunProjection: multiply(orthographic(SHADOW_REACH, 10), viewMatrix(axesAbout(sun, upward), [0, 0, 0])),
      axes,
      leastRadius: (1.7 * VIEW_SLOPE) / height,
      eye: axes[2],
      upward,
      sun,
      slopes,
      depthRange: DEPTH_RANGE,
      viewSize: [width, height],
      selected: selected + 1,
      shadowTexel: (2 * SHADOW_REACH) / this.shadows.width,
      shadows: this.shadows.depth,
      depths: this.#targets.identities.depth,
      source: this.#targets.occlusion.colour,
      openness: this.#targets.blurred.colour,
    };
  }

  #drawShadows(batches, { skins, beads }, { sunProjection: projection, sun, upward }) {
    this.shadows.begin();
    this.programs.shadow.use({ projection });
    for (const solid of [...batches, ...skins]) solid.drawFaces();
    beads.draw(this.pointPrograms.beadIdentity, { projection, leastRadius: 0 }, axesAbout(sun, upward));
  }

  #drawIdentities(batches, { skins, beads }, floors, uniforms) {
    this.#targets.identities.begin();
    this.programs.bodyIdentity.use(uniforms);
    for (const solid of [...batches, ...skins]) solid.drawFaces();
    beads.draw(this.pointPrograms.beadIdentity, uniforms, uniforms.axes);
    this.#drawPlanes(this.programs.planeIdentity, floors, uniforms);
  }

  #drawOcclusion(uniforms) {
    this.#targets.occlusion.begin();
    this.#fillScreen(this.programs.occlusion, uniforms);
    this.#targets.blurred.begin();
    this.#fillScreen(this.programs.blur, uniforms);
  }

  #drawPicture(batches, { skins, beads }, floors, uniforms, view) {
    const { gl, canvas, programs } = this;
    beginDrawing(gl, null, canvas.width, canvas.height);
    programs.body.use({ ...uniforms, marking: [0, 0, 0, 0], lining: [0, 0, 0, 0], backShade: 0.25 });
    for (const skin of skins) {
      programs.body.use({ gloss: skin.track.kind === "cloth" ? 0.15 : 1 }); // a highlight would show its triangles
      skin.drawFaces();
    }
    programs.body.use({ backShade: 0, gloss: 1 });
    for (const batch of batches) {
      const { middle, round, triangles, inner_triangles, inner_material } = batch.shape;
      const firstInner = triangles.length - (view.colour === "material" ? 3 * inner_triangles : 0);
      programs.body.use({ marking: [...middle, round ? 0.2 : 0], lining: [0, 0, 0, 0] });
      batch.drawFaces(0, firstInner);
      if (firstInner === triangles.length) continue;
      programs.body.use({ lining: [...toLinear(view.shot.materials[inner_material].colour), 1] });
      batch.drawFaces(firstInner);
    }
    beads.draw(this.pointPrograms.bead, uniforms, uniforms.axes);
    this.#drawPlanes(programs.plane, floors, uniforms);
    this.#fillScreen(programs.backdrop, uniforms);
  }

  #drawOverlays(batches, walls, uniforms, view) {
    const { gl, canvas, programs } = this;
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    programs.edge.use({ ...uniforms, nudge: (3 * DEPTH_RANGE[0]) / canvas.height });
    for (const batch of batches) {
      // Edges fade as they crowd together on the screen.
      const pixels = (norm(batch.shape.halfSize) * canvas.height) / (view.camera.distance * VIEW_SLOPE);
      programs.edge.use({ edgeOpacity: clamp((0.06 * pixels) / Math.sqrt(batch.edgeIndexCount + 1), 0, 0.26) });
      batch.drawEdges();
    }
    programs.trail.use(uniforms);
    for (const trail of this.#drawables.get(view.shot).trails) trail.draw(view);
    this.#drawPlanes(programs.plane, walls, uniforms);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  #drawLiquidsAndPuffs({ liquids, puffs }, uniforms) {
    const { gl } = this;
    gl.enable(gl.BLEND);
    if (liquids.length > 0) this.pointPrograms.liquid().use(uniforms);
    // Depths go first, so that only the nearest of a liquid's layers is blended.
    for (const paints of [false, true]) {
      gl.colorMask(paints, paints, paints, paints);
      for (const liquid of liquids) liquid.drawFaces();
    }
    gl.depthMask(false);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    puffs.draw(this.pointPrograms.puff, uniforms, uniforms.axes);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  #drawPlanes(program, planes, uniforms) {
    const { gl } = this;
    gl.bindVertexArray(this.noVertices);
    gl.enable(gl.CULL_FACE);
    for (const plane of planes) {
      program.use({ ...uniforms, ...plane });
      gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    }
  }

  #fillScreen(program, uniforms) {
    this.gl.bindVertexArray(this.noVertices);
    program.use(uniforms);
    this.gl.drawArrays(this.gl.TRIANGLES, 0, 3);
  }
}
