// Three equal masses chase each other around a figure of eight.
// The starting values are Simó's, in Chenciner and Montgomery (2000). The masses are 1/G.
{
  "name": "figure eight",
  "world": {"dt": 0.004, "systems": {"nbody": {"enabled": true, "softening": 1e-6}}},
  "events": [
    {"type": "spawn_nbody", "mass": 1.498284e10, "pos": [0.97000436, 0, -0.24308753], "vel": [0.46620369, 0, 0.43236573]},
    {"type": "spawn_nbody", "mass": 1.498284e10, "pos": [-0.97000436, 0, 0.24308753], "vel": [0.46620369, 0, 0.43236573]},
    {"type": "spawn_nbody", "mass": 1.498284e10, "pos": [0, 0, 0], "vel": [-0.93240737, 0, -0.86473146]}
  ]
}
