// Small wrappers over WebGL 2.

class Program {
  #setters = new Map();

  constructor(gl, vertexSource, fragmentSource) {
    this.gl = gl;
    this.handle = gl.createProgram();
    const shaders = [
      [gl.VERTEX_SHADER, vertexSource],
      [gl.FRAGMENT_SHADER, fragmentSource],
    ].map(([type, source]) => {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, GLSL_HEADER + source);
      gl.compileShader(shader);
      gl.attachShader(this.handle, shader);
      return shader;
    });
    gl.linkProgram(this.handle);
    if (!gl.getProgramParameter(this.handle, gl.LINK_STATUS)) {
      throw new Error(
        [...shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(this.handle)].join(" "),
      );
    }
    for (let i = 0; i < gl.getProgramParameter(this.handle, gl.ACTIVE_UNIFORMS); ++i) {
      const { name, type } = gl.getActiveUniform(this.handle, i);
      this.#setters.set(name, this.#setter(gl.getUniformLocation(this.handle, name), type, i));
    }
  }

  // Makes this the current program, and sets those of the uniforms that it has.
  use(uniforms) {
    this.gl.useProgram(this.handle);
    for (const [name, value] of Object.entries(uniforms)) this.#setters.get(name)?.(value);
  }

  #setter(location, type, index) {
    const { gl } = this;
    if (type === gl.FLOAT) return (value) => gl.uniform1f(location, value);
    if (type === gl.FLOAT_MAT4) return (value) => gl.uniformMatrix4fv(location, false, value);
    if (type !== gl.SAMPLER_2D && type !== gl.SAMPLER_2D_SHADOW) {
      return (value) => gl[`uniform${value.length}fv`](location, value);
    }
    return (texture) => {
      gl.activeTexture(gl.TEXTURE0 + index);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.uniform1i(location, index);
    };
  }
}

// Textures to draw into. `colour` and `depth` each give a filter, or are left out.
class Target {
  constructor(gl, width, height, { colour, depth }) {
    Object.assign(this, { gl, width, height, framebuffer: gl.createFramebuffer() });
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    if (colour) this.colour = this.#attach(gl.COLOR_ATTACHMENT0, gl.RGBA8, colour);
    if (depth) this.depth = this.#attach(gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24, depth);
    // Depths can be filtered only as shadows, by comparing them.
    if (depth === gl.LINEAR) gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
  }

  begin() {
    beginDrawing(this.gl, this.framebuffer, this.width, this.height);
  }

  release() {
    this.gl.deleteFramebuffer(this.framebuffer);
    for (const texture of [this.colour, this.depth]) this.gl.deleteTexture(texture ?? null);
  }

  #attach(attachment, format, filter) {
    const { gl } = this;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, this.width, this.height);
    for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, filter);
    for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, name, gl.CLAMP_TO_EDGE);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, texture, 0);
    return texture;
  }
}

function beginDrawing(gl, framebuffer, width, height) {
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.viewport(0, 0, width, height);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
}

function makeBuffer(gl, kind, data) {
  const buffer = gl.createBuffer();
  gl.bindBuffer(kind, buffer);
  gl.bufferData(kind, data, gl.STATIC_DRAW);
  return buffer;
}

function switchTo(gl, capability, on) {
  if (on) gl.enable(capability);
  else gl.disable(capability);
}
