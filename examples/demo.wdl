// A tank of water 0.55 m deep. Wood floats, steel and rubber sink, and a heater warms one end.
{
  "name": "demo",
  "world": {
    "bounds": {"min": [-1.2, 0, -0.65], "max": [1.2, 2, 0.65]},
    "systems": {"fluid": {"h": 0.09}, "heat": {"res": [18, 16, 10]}}
  },
  "entities": [
    {"tank": {"material": "water", "shape": "box[hx=1.2, hy=0.275, hz=0.65]", "at": [0, 0.275, 0]}},
    {"wood": {"material": "wood", "shape": "sphere[r=0.2]", "at": [0.35, 1.3, 0.2]}},
    {"steel": {"material": "steel", "shape": "sphere[r=0.14]", "at": [-0.45, 1.7, -0.15]}},
    {"rubber": {"material": "rubber", "shape": "sphere[r=0.15]", "at": [-0.05, 1.5, 0.3]}}
  ],
  "events": [
    {"type": "heat_source", "name": "heater", "pos": [-0.95, 0.2, 0.1], "radius": 0.3, "power_watts": 70000}
  ]
}
