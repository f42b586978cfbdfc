// A column of water, about 30,000 particles, collapses against a fixed block and a wooden crate.
{
  "name": "dam break",
  "world": {
    "quality": "high",
    "bounds": {"min": [0, 0, 0], "max": [3, 1.6, 1]},
    "systems": {"fluid": {"h": 0.0326, "c": 25}}
  },
  "entities": [
    {"column": {"material": "water", "shape": "box[hx=0.3, hy=0.4, hz=0.5]", "at": [0.3, 0.4, 0.5]}},
    {"block": {"shape": "box[hx=0.08, hy=0.08, hz=0.2]", "at": [2.2, 0.08, 0.5], "motion": "static"}},
    {"crate": {"material": "wood", "shape": "box[r=0.1]", "at": [1.4, 0.1, 0.3]}}
  ]
}
