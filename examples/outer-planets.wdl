// The Sun, the four giants and Pluto, in astronomical units, days and solar masses.
// The state is from Hairer, Lubich and Wanner, Geometric Numerical Integration.
{
  "name": "outer planets",
  "world": {
    "dt": 5,
    "container": false,
    "systems": {"nbody": {"enabled": true, "G": 2.95912208286e-4, "softening": 0, "integrator": "fourth_order"}}
  },
  "events": [
    {"type": "spawn_nbody", "name": "Sun", "mass": 1.00000597682, "pos": [0.0, 0.0, 0.0], "vel": [0.0, 0.0, 0.0]},
    {"type": "spawn_nbody", "name": "Jupiter", "mass": 0.000954786104043, "pos": [-3.5023653, -3.8169847, -1.5507963], "vel": [0.00565429, -0.0041249, -0.00190589]},
    {"type": "spawn_nbody", "name": "Saturn", "mass": 0.000285583733151, "pos": [9.0755314, -3.0458353, -1.6483708], "vel": [0.00168318, 0.00483525, 0.00192462]},
    {"type": "spawn_nbody", "name": "Uranus", "mass": 4.37273164546e-05, "pos": [8.310142, -16.2901086, -7.2521278], "vel": [0.00354178, 0.00137102, 0.00055029]},
    {"type": "spawn_nbody", "name": "Neptune", "mass": 5.17759138449e-05, "pos": [11.4707666, -25.7294829, -10.8169456], "vel": [0.0028893, 0.00114527, 0.00039677]},
    {"type": "spawn_nbody", "name": "Pluto", "mass": 7.692307692307693e-09, "pos": [-15.5387357, -25.2225594, -3.1902382], "vel": [0.00276725, -0.00170702, -0.00136504]}
  ]
}
