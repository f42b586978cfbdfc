// A hot spot and a cold one spread through a block of copper, beside a heater.
{
  "name": "hot and cold",
  "world": {
    "bounds": {"min": [0, 0, 0], "max": [0.3, 0.16, 0.16]},
    "systems": {"heat": {"res": [60, 32, 32], "alpha": 1.16e-4, "volumetric_capacity": 3.45e6}}
  },
  "events": [
    {"type": "set_temperature", "min": [0.04, 0.04, 0.04], "max": [0.12, 0.12, 0.12], "kelvin": 350},
    {"type": "set_temperature", "min": [0.14, 0.02, 0.04], "max": [0.2, 0.08, 0.12], "kelvin": 250},
    {"type": "heat_source", "name": "heater", "pos": [0.24, 0.11, 0.08], "radius": 0.02, "power_watts": 1500}
  ]
}
