// Shader programs, and the vertices that they draw.

/** @typedef {Record<string, number | ArrayLike<number> | WebGLTexture>} Uniforms */

const PREAMBLE = `#version 300 es
precision highp float;
precision highp sampler2D;
precision highp sampler2DShadow;
`;

export class Program {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} vertex
   * @param {string} fragment
   */
  constructor(gl, vertex, fragment) {
    this.gl = gl;
    this.program = gl.createProgram();
    const shaders = [vertex, fragment].map((source, i) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(i ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
      gl.shaderSource(shader, PREAMBLE + source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
      return shader;
    });
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS)) {
      throw new Error([...shaders.map((s) => gl.getShaderInfoLog(s)), gl.getProgramInfoLog(this.program)].join("\n"));
    }
    this.uniforms = Array.from({ length: gl.getProgramParameter(this.program, gl.ACTIVE_UNIFORMS) }, (_, i) => {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(this.program, i));
      return { name: name.replace("[0]", ""), type, place: gl.getUniformLocation(this.program, name) };
    });
  }

  /** @param {Uniforms} values of which the program takes those that it uses */
  use(values) {
    const { gl } = this;
    gl.useProgram(this.program);
    let unit = 0;
    for (const { name, type, place } of this.uniforms) {
      const value = /** @type {any} */ (values[name]);
      if (value === undefined) throw new Error(`the uniform ${name} has no value`);
      if (type === gl.FLOAT) gl.uniform1f(place, value);
      else if (type === gl.FLOAT_VEC2) gl.uniform2fv(place, value);
      else if (type === gl.FLOAT_VEC3) gl.uniform3fv(place, value);
      else if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(place, false, value);
      else {
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(gl.TEXTURE_2D, value);
        gl.uniform1i(place, unit++);
      }
    }
  }
}

/** Vertices that are each some vec4s, with optional instances likewise. Attributes are numbered in that order. */
export class Vertices {
  count = 0;
  instances = 1;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {number} perVertex vec4s
   * @param {number} perInstance vec4s
   */
  constructor(gl, perVertex, perInstance = 0) {
    this.gl = gl;
    this.widths = [perVertex, perInstance];
    this.array = gl.createVertexArray();
    gl.bindVertexArray(this.array);
    this.buffers = this.widths.map((width, divisor) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      for (let i = 0; i < width; i++) {
        const attribute = divisor * perVertex + i;
        gl.enableVertexAttribArray(attribute);
        gl.vertexAttribPointer(attribute, 4, gl.FLOAT, false, 16 * width, 16 * i);
        gl.vertexAttribDivisor(attribute, divisor);
      }
      return buffer;
    });
  }

  /** @type {(which: number, numbers: ArrayLike<number>) => number} */
  #upload(which, numbers) {
    const { gl } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[which]);
    gl.bufferData(
      gl.ARRAY_BUFFER,
      numbers instanceof Float32Array ? numbers : new Float32Array(numbers),
      gl.DYNAMIC_DRAW,
    );
    return numbers.length / 4 / this.widths[which];
  }

  /** @param {ArrayLike<number>} numbers */
  set(numbers) {
    this.count = this.#upload(0, numbers);
    return this;
  }

  /** @param {ArrayLike<number>} numbers */
  setInstances(numbers) {
    this.instances = this.#upload(1, numbers);
  }

  dispose() {
    for (const buffer of this.buffers) this.gl.deleteBuffer(buffer);
    this.gl.deleteVertexArray(this.array);
  }

  /** @param {number} mode such as gl.POINTS */
  draw(mode) {
    if (this.count === 0 || this.instances === 0) return;
    this.gl.bindVertexArray(this.array);
    this.gl.drawArraysInstanced(mode, 0, this.count, this.instances);
  }
}

/** @type {(gl: WebGL2RenderingContext) => Vertices} the unit square, as a triangle strip */
export const square = (gl) => new Vertices(gl, 1).set([0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1, 1, 1, 0, 1]);
