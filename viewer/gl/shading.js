// GLSL that several layers share. The renderer supplies its uniforms.

/** shade(point, normal, paint, gloss) returns a lit and shadowed sRGB colour, from a linear paint. */
export const LIGHTING = `
uniform vec3 uEye, uSun;
uniform float uDistance, uShadowTexel;
uniform mat4 uSunMatrix;
uniform sampler2DShadow uShadow;

float sunlight(vec3 point, vec3 normal) {
  vec3 at = 0.5 + 0.5 * (uSunMatrix * vec4(point + 2.5 * uShadowTexel * normal, 1.0)).xyz;
  if (any(lessThan(at.xy, vec2(0.0))) || any(greaterThan(at.xy, vec2(1.0)))) return 1.0;
  at.z = min(at.z, 0.9999);
  float step = 0.9 / float(textureSize(uShadow, 0).x);
  return 0.25 * (texture(uShadow, at + vec3(step, step, 0)) + texture(uShadow, at + vec3(-step, step, 0))
    + texture(uShadow, at + vec3(step, -step, 0)) + texture(uShadow, at - vec3(step, step, 0)));
}

vec3 shade(vec3 point, vec3 normal, vec3 paint, float gloss) {
  vec3 toEye = normalize((uEye - point) / uDistance);
  float lit = sunlight(point, normal), facing = max(dot(normal, toEye), 0.0);
  vec3 colour = paint * (0.28 + 0.12 * normal.y + 0.18 * facing + 0.95 * lit * max(dot(normal, uSun), 0.0));
  colour += gloss * lit * pow(max(dot(normal, normalize(uSun + toEye)), 0.0), 50.0);
  colour += gloss * vec3(0.1, 0.14, 0.2) * pow(1.0 - facing, 4.0);
  return pow(colour, vec3(1.0 / 2.2));
}
`;

/** ramp(value) returns the colour of a value on a Scale. */
export const RAMP = `
uniform vec2 uRange;
uniform vec3 uStops[5];

vec3 ramp(float value) {
  float place = clamp(4.0 * (value - uRange.x) / uRange.y, 0.0, 3.999);
  return mix(uStops[int(place)], uStops[int(place) + 1], fract(place));
}
`;

/** A vertex shader for the unit square, laid along uEdgeU and uEdgeV from uCorner. */
export const RECTANGLE = `
layout(location = 0) in vec4 corner;
uniform mat4 uMatrix;
uniform vec3 uCorner, uEdgeU, uEdgeV;
out vec3 point;
out vec2 share;
void main() {
  share = corner.xy;
  point = uCorner + share.x * uEdgeU + share.y * uEdgeV;
  gl_Position = uMatrix * vec4(point, 1.0);
}
`;
