// Textures, and drawing into them.

/**
 * Returns a new texture, which is left bound.
 * @type {(gl: WebGL2RenderingContext, format: number, width: number, height: number, filter: number) => WebGLTexture}
 */
export function createTexture(gl, format, width, height, filter) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
  for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, filter);
  for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, name, gl.CLAMP_TO_EDGE);
  return texture;
}

export class Target {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {number[]} size in pixels
   * @param {WebGLTexture | null} colour
   * @param {WebGLTexture | null} depth
   */
  constructor(gl, size, colour, depth) {
    this.gl = gl;
    this.size = size;
    this.texture = /** @type {WebGLTexture} */ (colour ?? depth);
    this.framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, colour, 0);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depth, 0);
    if (colour === null) gl.drawBuffers([gl.NONE]);
  }

  /** @param {number} cleared the buffers to clear, such as gl.COLOR_BUFFER_BIT */
  bind(cleared = 0) {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.viewport(0, 0, this.size[0], this.size[1]);
    gl.clearColor(0, 0, 0, 0);
    if (cleared) gl.clear(cleared);
  }

  dispose() {
    this.gl.deleteFramebuffer(this.framebuffer);
    this.gl.deleteTexture(this.texture);
  }
}

/** @type {(gl: WebGL2RenderingContext) => void} */
export function bindCanvas(gl) {
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
}
