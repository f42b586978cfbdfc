// A galaxy of 5,000 stars, and a small one that passes by and draws out its arms. G is 1.
{
  "name": "galaxy",
  "world": {
    "dt": 0.0125,
    "container": false,
    "systems": {"nbody": {"enabled": true, "G": 1, "softening": 0.06, "gravity": "tree"}}
  },
  "events": [
    {"type": "spawn_galaxy", "name": "large", "pos": [0, 0, 0], "vel": [-0.1, 0, -0.12], "axis": [0, 1, 0.5], "radius": 1.2, "stars": 5000, "mass": 0.1, "core_mass": 1},
    {"type": "spawn_galaxy", "name": "small", "pos": [-2.2, 0, 0.4], "vel": [0.4, 0, 0.48], "axis": [0.4, 1, 0.3], "radius": 0.45, "stars": 1000, "mass": 0.025, "core_mass": 0.25}
  ]
}
