// A cylinder, a hull and compounds tumble into a bowl of triangles.
{
  "name": "shapes",
  "world": {
    "bounds": {"min": [-1.6, 0, -1.6], "max": [1.6, 1.8, 1.6]},
    "systems": {"rigid": {"restitution": 0.2, "friction": 0.5}}
  },
  "entities": [
    {"bowl": {"material": "aluminum", "shape": "mesh", "at": [0, 0.02, 0],
      "vertices": [[0, 0, 0],
        [0.8, 0.1, 0], [0.57, 0.1, 0.57], [0, 0.1, 0.8], [-0.57, 0.1, 0.57], [-0.8, 0.1, 0], [-0.57, 0.1, -0.57], [0, 0.1, -0.8], [0.57, 0.1, -0.57],
        [1.5, 0.45, 0], [1.06, 0.45, 1.06], [0, 0.45, 1.5], [-1.06, 0.45, 1.06], [-1.5, 0.45, 0], [-1.06, 0.45, -1.06], [0, 0.45, -1.5], [1.06, 0.45, -1.06]],
      "triangles": [[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 5], [0, 5, 6], [0, 6, 7], [0, 7, 8], [0, 8, 1],
        [1, 9, 10], [1, 10, 2], [2, 10, 11], [2, 11, 3], [3, 11, 12], [3, 12, 4], [4, 12, 13], [4, 13, 5],
        [5, 13, 14], [5, 14, 6], [6, 14, 15], [6, 15, 7], [7, 15, 16], [7, 16, 8], [8, 16, 9], [8, 9, 1]]}},
    {"drum": {"material": "copper", "shape": "cylinder[r=0.18, half_height=0.2]", "at": [-1.1, 0.9, 0.3], "quat": [1, 0, 0, 1]}},
    {"gem": {"material": "ceramic", "shape": "hull", "at": [0.8, 1, 0.4], "angvel": [2, 0, 3],
      "points": [[0, -0.25, 0], [0.25, 0.05, 0], [0, 0.05, 0.25], [-0.25, 0.05, 0], [0, 0.05, -0.25],
        [0.11, 0.18, 0.11], [-0.11, 0.18, 0.11], [-0.11, 0.18, -0.11], [0.11, 0.18, -0.11]]}},
    {"dumbbell": {"material": "rubber", "shape": "compound", "at": [0, 1.3, 0.7], "angvel": [0, 1, 2], "parts": [
      {"kind": "capsule", "radius": 0.04, "half_height": 0.2, "quat": [0, 0, 1, 1]},
      {"kind": "sphere", "radius": 0.13, "pos": [-0.27, 0, 0]},
      {"kind": "sphere", "radius": 0.13, "pos": [0.27, 0, 0]}]}},
    {"stool": {"material": "wood", "shape": "compound", "at": [0.1, 0.6, -0.45], "parts": [
      {"kind": "box", "half_extents": [0.26, 0.03, 0.26], "pos": [0, 0.33, 0]},
      {"kind": "cylinder", "radius": 0.035, "half_height": 0.15, "pos": [0.2, 0.15, 0.2]},
      {"kind": "cylinder", "radius": 0.035, "half_height": 0.15, "pos": [-0.2, 0.15, 0.2]},
      {"kind": "cylinder", "radius": 0.035, "half_height": 0.15, "pos": [0.2, 0.15, -0.2]},
      {"kind": "cylinder", "radius": 0.035, "half_height": 0.15, "pos": [-0.2, 0.15, -0.2]}]}}
  ]
}
