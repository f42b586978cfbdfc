// A wall of water sweeps a log and a crate along a channel.
{
  "name": "wave",
  "world": {
    "bounds": {"min": [-1.5, 0, -0.35], "max": [1.5, 1.3, 0.35]},
    "systems": {"fluid": {"h": 0.062, "c": 16}}
  },
  "entities": [
    {"column": {"material": "water", "shape": "box[hx=0.35, hy=0.45, hz=0.35]", "at": [-1.15, 0.45, 0]}},
    {"log": {"material": "wood", "shape": "capsule[r=0.07, half_height=0.16]", "at": [0, 0.07, 0], "quat": [1, 0, 0, 1]}},
    {"crate": {"material": "wood", "shape": "box[r=0.1]", "at": [0.5, 0.1, 0.12], "density": 350}},
    {"post": {"material": "ceramic", "shape": "box[hx=0.06, hy=0.25, hz=0.06]", "at": [0.9, 0.25, -0.15], "motion": "static"}}
  ]
}
