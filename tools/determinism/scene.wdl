// Every solver at once, with every kind of contact and coupling. It is small so that it can run
// under an emulator, and large enough that each solver splits into chunks for the threads.
{
  "world": {
    "seed": 2026,
    "bounds": {"min": [0, 0, 0], "max": [3, 2, 0.9]},
    "systems": {
      "fluid": {"h": 0.13, "c": 8, "max_particles": 420},
      "heat": {"res": [45, 35, 11], "alpha": 0.001, "walls": {"-x": {"kelvin": 280}, "+z": {"h": 40}}},
      "nbody": {"enabled": true, "softening": 0.05, "gravity": "tree", "integrator": "fourth_order"}
    }
  },
  "entities": [
    {"dyke": {"shape": "box[hx=0.1, hy=0.6, hz=0.6]", "at": [1.9, 0.6, 0.45], "motion": "static"}},
    {"column": {"material": "water", "shape": "box[hx=0.35, hy=0.45, hz=0.45]", "at": [0.35, 0.45, 0.45], "temperature": 330}},
    {"log": {"material": "wood", "shape": "capsule[r=0.2, h=0.15]", "at": [1.3, 0.9, 0.45], "angvel": [1, 0, 2]}},
    {"raft": {"shape": "box[hx=0.3, hy=0.12, hz=0.3]", "at": [0.5, 1.4, 0.45], "density": 400, "quat": [0.1, 0.2, 0, 1]}},
    {"cork": {"shape": "sphere[r=0.05]", "at": [0.9, 1, 0.2], "density": 300}},
    {"base": {"shape": "box[r=0.15]", "at": [2.6, 0.15, 0.45], "mass": 1}},
    {"load": {"shape": "box[r=0.15]", "at": [2.62, 0.5, 0.45], "mass": 20, "quat": [0, 0.3, 0, 1]}},
    {"drum": {"shape": "cylinder[r=0.1, h=0.08]", "at": [2.3, 1.2, 0.2], "quat": [0.5, 0, 0.2, 1]}},
    {"bob": {"shape": "sphere[r=0.06]", "at": [2.85, 1.8, 0.8]}}
  ],
  "events": [
    {"type": "add_joint", "kind": "revolute", "a": {"name": "bob"}, "anchor": [2.5, 1.8, 0.8], "axis": [0, 0, 1], "limits": [-2, 0.5]},
    {"type": "spawn_mesh", "pos": [1.3, 0.01, 0.45], "vertices": [[-0.4, 0, -0.45], [0.5, 0.3, -0.45], [0.5, 0.3, 0.45], [-0.4, 0, 0.45]], "triangles": [[0, 2, 1], [0, 3, 2]]},
    {"type": "spawn_hull", "tick": 100, "pos": [1.5, 1.6, 0.5], "points": [[0, 0, 0], [0.25, 0, 0], [0, 0.25, 0], [0, 0, 0.25]]},
    {"type": "spawn_compound", "tick": 300, "pos": [2.3, 1.7, 0.4], "parts": [{"kind": "box", "half_extents": [0.1, 0.03, 0.03]}, {"kind": "sphere", "radius": 0.05, "pos": [0.15, 0, 0]}]},
    {"type": "heat_source", "pos": [0.5, 0.2, 0.4], "radius": 0.2, "power_watts": 50000, "duration_ticks": 400},
    {"type": "add_emitter", "tick": 60, "pos": [1.2, 1.2, 0.7], "radius": 0.08, "flow": 0.01, "temperature": 300},
    {"type": "add_drain", "tick": 60, "pos": [0.2, 0.1, 0.2], "radius": 0.2, "flow": 0.01},
    {"type": "spawn_galaxy", "tick": 560, "pos": [0, 9, 0], "radius": 2, "stars": 600, "mass": 1e9, "core_mass": 1e10},
    {"type": "freeze_flow", "tick": 590},
    {"type": "apply_force", "tick": 150, "target": {"name": "log"}, "force": [-200, 0, 50], "ticks": 60},
    {"type": "spawn_sphere", "tick": 250, "material": "rubber", "radius": 0.22, "pos": [1.2, 1.7, 0.4], "vel": [-1, 0, 0.2]},
    {"type": "spawn_capsule", "tick": 380, "radius": 0.05, "pos": [2.4, 1.5, 0.3], "vel": [0.4, 0, 0.3], "angvel": [3, 1, 2]},
    {"type": "remove", "tick": 450, "target": {"name": "cork"}},
    {"type": "set_gravity", "tick": 520, "g": [1, -9, 0.5]}
  ]
}
