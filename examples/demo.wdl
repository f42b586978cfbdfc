// A tank of water 0.5 m deep. Wood floats, steel and rubber sink, and a heater warms one end.
{
  "name": "demo",
  "world": {
    "bounds": {"min": [-1.1, 0, -0.5], "max": [1.1, 1.5, 0.5]},
    "systems": {
      "fluid": {"h": 0.09},
      "heat": {"res": [18, 16, 8], "alpha": 2.2e-5, "volumetric_capacity": 1200} // air
    }
  },
  "entities": [
    {"tank": {"material": "water", "shape": "box[hx=1.1, hy=0.25, hz=0.5]", "at": [0, 0.25, 0]}},
    {"wood": {"material": "wood", "shape": "sphere[r=0.2]", "at": [0.35, 1.1, 0.1]}},
    {"steel": {"material": "steel", "shape": "sphere[r=0.14]", "at": [-0.45, 1.3, -0.15]}},
    {"rubber": {"material": "rubber", "shape": "sphere[r=0.15]", "at": [-0.1, 1.2, 0.2]}}
  ],
  "events": [
    {"type": "heat_source", "name": "heater", "pos": [-0.85, 0.2, 0], "radius": 0.25, "power_watts": 70000}
  ]
}
