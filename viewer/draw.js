// Draws a frame on a 2D canvas. Every body is drawn as its bounding sphere.

/** @typedef {[number, number, number]} Vec3 */
/** @typedef {{ min: Vec3, max: Vec3 }} Bounds */
/** @typedef {{ n: number, px: string, py: string, pz: string }} Points */
/**
 * @typedef {object} Frame
 * @property {Bounds} bounds
 * @property {Points & { r: string, mat: string }} bodies
 * @property {Points & { speed: string, stride: number }} fluid
 * @property {Points & { r: string }} nbody
 * @property {{ tick: number, time: number, tps: number, tick_ms: number, bodies: number, fluid: number, quality: string, paused: boolean }} stats
 */
/** @typedef {{ yaw: number, pitch: number, zoom: number }} Camera */
/** @typedef {{ x: number, y: number, depth: number, scale: number }} Projected */
/** @typedef {Projected & { radius: number, colour: string, solid: boolean }} Disc */

/** @param {string} packed */
const bytes = (packed) => Uint8Array.from(atob(packed), (c) => c.charCodeAt(0));

/** @param {string} packed */
const floats = (packed) => new Float32Array(bytes(packed).buffer);

/**
 * Returns the projection of a camera that orbits the middle of the bounds.
 * @param {Camera} camera
 * @param {Bounds} bounds
 * @param {HTMLCanvasElement} canvas
 * @returns {(x: number, y: number, z: number) => Projected}
 */
function projection({ yaw, pitch, zoom }, { min, max }, { width, height }) {
  const [cx, cy, cz] = min.map((low, axis) => (low + max[axis]) / 2);
  const distance = 2 * Math.hypot(...min.map((low, axis) => max[axis] - low));
  const focal = 2 * zoom * Math.min(width, height);
  const [cosYaw, sinYaw, cosPitch, sinPitch] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  return (x, y, z) => {
    const right = (x - cx) * cosYaw - (z - cz) * sinYaw;
    const near = (x - cx) * sinYaw + (z - cz) * cosYaw;
    const depth = distance - (y - cy) * sinPitch - near * cosPitch;
    const scale = focal / depth;
    const up = (y - cy) * cosPitch - near * sinPitch;
    return { x: width / 2 + right * scale, y: height / 2 - up * scale, depth, scale };
  };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {ReturnType<typeof projection>} project
 * @param {Bounds} bounds
 */
function drawBounds(pen, project, { min, max }) {
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((i) =>
    project((i & 1 ? max : min)[0], (i & 2 ? max : min)[1], (i & 4 ? max : min)[2]),
  );
  pen.strokeStyle = "#3b4a5c";
  pen.beginPath();
  corners.forEach((from, i) => {
    for (const bit of [1, 2, 4].filter((bit) => !(i & bit))) {
      pen.moveTo(from.x, from.y);
      pen.lineTo(corners[i | bit].x, corners[i | bit].y);
    }
  });
  pen.stroke();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Disc} disc
 */
function drawDisc(pen, { x, y, scale, radius, colour, solid }) {
  const size = Math.max(radius * scale, 1);
  pen.fillStyle = colour;
  if (solid) {
    pen.fillStyle = pen.createRadialGradient(x - size / 3, y - size / 3, 0, x, y, 1.6 * size);
    pen.fillStyle.addColorStop(0, colour);
    pen.fillStyle.addColorStop(1, "#000");
  }
  pen.beginPath();
  pen.arc(x, y, size, 0, 2 * Math.PI);
  pen.fill();
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Frame} frame
 * @param {Camera} camera
 * @param {string[]} colours by material
 * @param {number} h the water's smoothing length, m
 */
export function draw(canvas, frame, camera, colours, h) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const project = projection(camera, frame.bounds, canvas);
  drawBounds(pen, project, frame.bounds);

  /** @type {Disc[]} */
  const discs = [];
  /** @type {(points: Points, look: (i: number) => Omit<Disc, keyof Projected>) => void} */
  const add = (points, look) => {
    const [x, y, z] = [points.px, points.py, points.pz].map(floats);
    for (let i = 0; i < points.n; i++) discs.push({ ...project(x[i], y[i], z[i]), ...look(i) });
  };
  const [radii, sizes, speeds] = [frame.bodies.r, frame.nbody.r, frame.fluid.speed].map(floats);
  const materials = bytes(frame.bodies.mat);
  const drop = 0.4 * h * Math.cbrt(frame.fluid.stride);
  add(frame.bodies, (i) => ({ radius: radii[i], colour: colours[materials[i]], solid: true }));
  add(frame.nbody, (i) => ({ radius: sizes[i], colour: "#ffe9a8", solid: true }));
  add(frame.fluid, (i) => ({
    radius: drop,
    colour: `hsl(207 80% ${Math.round(50 + Math.min(20 * speeds[i], 45))}% / 0.16)`,
    solid: false,
  }));
  for (const disc of discs.filter((d) => d.depth > 0).sort((a, b) => b.depth - a.depth)) drawDisc(pen, disc);
}
