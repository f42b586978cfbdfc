// A glass with 3 mm walls tips over and pours into a copper pan.
{
  "name": "pouring",
  "world": {
    "bounds": {"min": [-0.45, 0, -0.3], "max": [0.45, 0.55, 0.3]},
    "systems": {"fluid": {"h": 0.026, "c": 8, "visc_alpha": 0.15}}
  },
  "entities": [
    {"glass": {"material": "glass", "shape": "compound", "at": [-0.14, 0.22, 0], "motion": "kinematic", "parts": [
      {"kind": "box", "half_extents": [0.083, 0.0015, 0.083], "pos": [0, -0.0015, 0]},
      {"kind": "box", "half_extents": [0.0015, 0.11, 0.083], "pos": [-0.0815, 0.11, 0]},
      {"kind": "box", "half_extents": [0.0015, 0.11, 0.083], "pos": [0.0815, 0.11, 0]},
      {"kind": "box", "half_extents": [0.08, 0.11, 0.0015], "pos": [0, 0.11, -0.0815]},
      {"kind": "box", "half_extents": [0.08, 0.11, 0.0015], "pos": [0, 0.11, 0.0815]}]}},
    {"pan": {"material": "copper", "shape": "mesh", "at": [0.1, 0.002, 0],
      "vertices": [[-0.2, 0, -0.15], [0.2, 0, -0.15], [0.2, 0, 0.15], [-0.2, 0, 0.15], [-0.2, 0.12, -0.15], [0.2, 0.12, -0.15], [0.2, 0.12, 0.15], [-0.2, 0.12, 0.15]],
      "triangles": [[0, 1, 2], [0, 2, 3], [0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}},
    {"water": {"material": "water", "shape": "box[hx=0.08, hy=0.1, hz=0.08]", "at": [-0.14, 0.32, 0]}}
  ],
  "events": [
    {"type": "set_body", "tick": 30, "target": {"name": "glass"}, "angvel": [0, 0, -0.45], "vel": [0, 0.03, 0]},
    {"type": "set_body", "tick": 270, "target": {"name": "glass"}, "angvel": [0, 0, 0], "vel": [0, 0, 0]}
  ]
}
