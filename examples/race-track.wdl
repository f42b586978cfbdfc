// Drive with the arrows or WASD: over the blue discs, and back to the white one.
{
  "name": "race track",
  "world": {"dt": 0.02, "bounds": {"min": [-38, -0.4, -23], "max": [38, 3, 23]}},
  "materials": {
    "asphalt": {"density": 2300, "color": [0.2, 0.21, 0.23]},
    "grass": {"density": 1200, "color": [0.25, 0.55, 0.22]},
    "marking": {"density": 1200, "color": [0.25, 0.36, 0.55]},
    "chalk": {"density": 1200, "color": [0.85, 0.85, 0.85]},
    "paint": {"density": 2700, "color": [0.95, 0.15, 0.1]}
  },
  "entities": [
    {"road": {"material": "asphalt", "shape": "box[hx=38, hy=0.2, hz=23]", "at": [0, -0.2, 0], "motion": "static"}},
    {"island": {"material": "grass", "shape": "box[hx=15, hy=0.5, hz=6]", "at": [0, 0.5, 0], "motion": "static"}},
    {"east end": {"material": "grass", "shape": "cylinder[r=6, half_height=0.6]", "at": [15, 0.6, 0], "motion": "static"}},
    {"west end": {"material": "grass", "shape": "cylinder[r=6, half_height=0.6]", "at": [-15, 0.6, 0], "motion": "static"}},
    {"checkpoint 1": {"material": "marking", "shape": "cylinder[r=5, half_height=0.02]", "at": [15, 0.02, 14], "motion": "static", "ignore_groups": [0]}},
    {"checkpoint 2": {"material": "marking", "shape": "cylinder[r=5, half_height=0.02]", "at": [29, 0.02, 0], "motion": "static", "ignore_groups": [0]}},
    {"checkpoint 3": {"material": "marking", "shape": "cylinder[r=5, half_height=0.02]", "at": [15, 0.02, -14], "motion": "static", "ignore_groups": [0]}},
    {"checkpoint 4": {"material": "marking", "shape": "cylinder[r=5, half_height=0.02]", "at": [-15, 0.02, -14], "motion": "static", "ignore_groups": [0]}},
    {"checkpoint 5": {"material": "marking", "shape": "cylinder[r=5, half_height=0.02]", "at": [-29, 0.02, 0], "motion": "static", "ignore_groups": [0]}},
    {"checkpoint 6": {"material": "marking", "shape": "cylinder[r=5, half_height=0.02]", "at": [-15, 0.02, 14], "motion": "static", "ignore_groups": [0]}},
    {"finish": {"material": "chalk", "shape": "cylinder[r=5, half_height=0.02]", "at": [0, 0.02, 14], "motion": "static", "ignore_groups": [0]}}
  ],
  "events": [
    {"type": "spawn_vehicle", "name": "car", "material": "paint", "pos": [0, 0.5, 14], "quat": [0, 1, 0, 1],
     "checkpoints": [{"pos": [15, 0, 14]}, {"pos": [29, 0, 0]}, {"pos": [15, 0, -14]}, {"pos": [-15, 0, -14]}, {"pos": [-29, 0, 0]}, {"pos": [-15, 0, 14]}],
     "finish": {"pos": [0, 0, 14]}}
  ]
}
