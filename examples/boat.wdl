// A boat of 5 mm steel plate floats on the water that it keeps out, and takes a load.
{
  "name": "boat",
  "world": {
    "bounds": {"min": [-1, 0, -0.5], "max": [1, 1.1, 0.5]},
    "systems": {"fluid": {"h": 0.07, "c": 10}, "rigid": {"restitution": 0.1}}
  },
  "entities": [
    {"lake": {"material": "water", "shape": "box[hx=1, hy=0.19, hz=0.5]", "at": [0, 0.19, 0]}},
    {"boat": {"shape": "compound", "at": [-0.2, 0.4, 0], "vel": [0.3, 0, 0], "parts": [
      {"kind": "hull", "points": [[-0.4, 0, -0.25], [-0.4, 0, 0.25], [0.25, 0, -0.25], [0.25, 0, 0.25], [0.5, 0, 0],
        [-0.4, 0.005, -0.25], [-0.4, 0.005, 0.25], [0.25, 0.005, -0.25], [0.25, 0.005, 0.25], [0.5, 0.005, 0]]},
      {"kind": "box", "half_extents": [0.0025, 0.13, 0.25], "pos": [-0.4, 0.13, 0]},
      {"kind": "box", "half_extents": [0.325, 0.13, 0.0025], "pos": [-0.075, 0.13, -0.25]},
      {"kind": "box", "half_extents": [0.325, 0.13, 0.0025], "pos": [-0.075, 0.13, 0.25]},
      {"kind": "box", "half_extents": [0.177, 0.13, 0.0025], "pos": [0.375, 0.13, -0.125], "quat": [0, -0.3827, 0, 0.9239]},
      {"kind": "box", "half_extents": [0.177, 0.13, 0.0025], "pos": [0.375, 0.13, 0.125], "quat": [0, 0.3827, 0, 0.9239]}]}}
  ],
  "events": [
    {"type": "spawn_box", "tick": 120, "name": "crate", "material": "wood", "half_extents": [0.13, 0.1, 0.13], "pos": [0, 0.7, 0]}
  ]
}
