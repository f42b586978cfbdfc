// Four litres a second pass a 100 kW heater, and in time leave 6 K warmer.
{
  "name": "pumped tank",
  "world": {
    "bounds": {"min": [0, 0, -0.2], "max": [0.9, 0.7, 0.2]},
    "systems": {
      "fluid": {"h": 0.045},
      "heat": {"res": [18, 14, 8], "alpha": 2.2e-5, "volumetric_capacity": 1200}
    }
  },
  "entities": [
    {"tank": {"material": "water", "shape": "box[hx=0.45, hy=0.14, hz=0.2]", "at": [0.45, 0.14, 0]}}
  ],
  "events": [
    {"type": "add_emitter", "name": "inlet", "pos": [0.06, 0.55, 0], "direction": [1, -1, 0], "radius": 0.045, "flow": 0.004},
    {"type": "add_drain", "name": "outlet", "pos": [0.83, 0.07, 0], "radius": 0.07, "flow": 0.004},
    {"type": "heat_source", "name": "heater", "pos": [0.5, 0.1, 0], "radius": 0.09, "power_watts": 100000}
  ]
}
