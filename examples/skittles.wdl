// A copper ball rolls down a ramp and through a wall of blocks.
{
  "name": "skittles",
  "world": {
    "bounds": {"min": [-2, 0, -1], "max": [2.4, 1.4, 1]},
    "systems": {"rigid": {"restitution": 0.2, "friction": 0.5}}
  },
  "entities": [
    {"ramp": {"material": "aluminum", "shape": "box[hx=0.9, hy=0.03, hz=0.3]", "at": [-1.1, 0.42, 0], "quat": [0, 0, -0.22, 0.975], "motion": "static"}},
    {"ball": {"material": "copper", "shape": "sphere[r=0.15]", "at": [-1.75, 1, 0], "restitution": 0.1}},
    {"block 1a": {"material": "wood", "shape": "box[r=0.1]", "at": [0.9, 0.1, -0.315]}},
    {"block 1b": {"material": "wood", "shape": "box[r=0.1]", "at": [0.9, 0.1, -0.105]}},
    {"block 1c": {"material": "wood", "shape": "box[r=0.1]", "at": [0.9, 0.1, 0.105]}},
    {"block 1d": {"material": "wood", "shape": "box[r=0.1]", "at": [0.9, 0.1, 0.315]}},
    {"block 2a": {"material": "ceramic", "shape": "box[r=0.1]", "at": [0.9, 0.3, -0.21]}},
    {"block 2b": {"material": "ceramic", "shape": "box[r=0.1]", "at": [0.9, 0.3, 0]}},
    {"block 2c": {"material": "ceramic", "shape": "box[r=0.1]", "at": [0.9, 0.3, 0.21]}},
    {"block 3a": {"material": "wood", "shape": "box[r=0.1]", "at": [0.9, 0.5, -0.105]}},
    {"block 3b": {"material": "wood", "shape": "box[r=0.1]", "at": [0.9, 0.5, 0.105]}},
    {"block 4a": {"material": "ceramic", "shape": "box[r=0.1]", "at": [0.9, 0.7, 0]}},
    {"pin": {"material": "rubber", "shape": "capsule[r=0.06, half_height=0.15]", "at": [0.9, 0.86, 0], "quat": [1, 0, 0, 1]}}
  ]
}
