// The Earth around the Sun, an hour to a tick. One year is 8,766 ticks.
{
  "name": "orbit",
  "world": {
    "dt": 3600,
    "bounds": {"min": [-2e11, -2e11, -2e11], "max": [2e11, 2e11, 2e11]},
    "systems": {"nbody": {"enabled": true}}
  },
  "events": [
    {"type": "spawn_nbody", "name": "sun", "pos": [0, 0, 0], "mass": 1.989e30},
    {"type": "spawn_nbody", "name": "earth", "pos": [1.496e11, 0, 0], "vel": [0, 0, 29789], "mass": 5.972e24}
  ]
}
