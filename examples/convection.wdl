// Warm water rises from a heater, spreads under the surface, and sinks along a cold wall.
{
  "name": "convection",
  "world": {
    "bounds": {"min": [0, 0, 0], "max": [0.8, 0.6, 0.16]},
    "systems": {
      "fluid": {"h": 0.04, "c": 10, "visc_alpha": 0.02},
      "heat": {"res": [24, 18, 4], "alpha": 2.2e-5, "volumetric_capacity": 1200, "walls": {"+x": {"kelvin": 278}}}
    }
  },
  "entities": [
    {"tank": {"material": "water", "shape": "box[hx=0.4, hy=0.23, hz=0.08]", "at": [0.4, 0.23, 0.08]}}
  ],
  "events": [
    {"type": "heat_source", "name": "heater", "pos": [0.25, 0.05, 0.08], "radius": 0.06, "power_watts": 40000}
  ]
}
