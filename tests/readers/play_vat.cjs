// Runs a vertex animation texture's shader in headless Chromium, and prints what comes out of it as JSON.
// Usage: node play_vat.cjs CHROMIUM TASK.json, whose members are the arguments of `play`.
const { readFileSync } = require("node:fs");
const { chromium } = require("playwright-core");

// `vertices` has a position, a normal and a track for each. Returns a position and a normal for each, at each time.
function play({ shader, size, texels, samples, vertices, times }) {
  const gl = document.createElement("canvas").getContext("webgl2");
  const main = `
    layout(location = 0) in vec3 rest;
    layout(location = 1) in vec3 restNormal;
    layout(location = 2) in vec2 track;
    uniform highp sampler2D vat;
    uniform int samples;
    uniform float time;
    out vec3 position, normal;
    void main() {
      position = rest;
      normal = restNormal;
      kiln_vat(vat, samples, track, time, position, normal);
      gl_Position = vec4(position, 1);
    }`;
  const program = gl.createProgram();
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, shader + main],
    [gl.FRAGMENT_SHADER, "void main() {}"],
  ]) {
    const stage = gl.createShader(kind);
    gl.shaderSource(stage, `#version 300 es\n${source}`);
    gl.compileShader(stage);
    if (!gl.getShaderParameter(stage, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(stage));
    gl.attachShader(program, stage);
  }
  gl.transformFeedbackVaryings(program, ["position", "normal"], gl.INTERLEAVED_ATTRIBS);
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.uniform1i(gl.getUniformLocation(program, "samples"), samples);

  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, ...size, 0, gl.RGBA, gl.FLOAT, new Float32Array(texels));
  for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) {
    gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  }

  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices.flat()), gl.STATIC_DRAW);
  [3, 3, 2].forEach((width, location) => {
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, width, gl.FLOAT, false, 32, 12 * location);
  });
  const result = new Float32Array(6 * vertices.length);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
  gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, result, gl.STREAM_READ);
  gl.enable(gl.RASTERIZER_DISCARD);
  return times.map((time) => {
    gl.uniform1f(gl.getUniformLocation(program, "time"), time);
    gl.beginTransformFeedback(gl.POINTS);
    gl.drawArrays(gl.POINTS, 0, vertices.length);
    gl.endTransformFeedback();
    gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, result);
    if (gl.getError() !== 0) throw new Error("WebGL refused a call");
    return [...result];
  });
}

async function main([executablePath, task]) {
  const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", "--disable-quic"] });
  try {
    const page = await browser.newPage({ offline: true });
    console.log(JSON.stringify(await page.evaluate(play, JSON.parse(readFileSync(task, "utf8")))));
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
