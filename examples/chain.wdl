// A wrecking ball on a chain of twelve links swings into a tower.
{
  "name": "chain",
  "world": {"bounds": {"min": [-2.2, 0, -0.8], "max": [2.2, 2.4, 0.8]}, "systems": {"rigid": {"restitution": 0.1, "friction": 0.5}}},
  "entities": [
    {"link 1": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-0.07, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 2": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-0.21, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 3": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-0.35, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 4": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-0.49, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 5": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-0.63, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 6": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-0.77, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 7": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-0.91, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 8": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-1.05, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 9": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-1.19, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 10": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-1.33, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 11": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-1.47, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"link 12": {"shape": "capsule[r=0.025, half_height=0.045]", "at": [-1.61, 2.2, 0], "quat": [0, 0, 1, 1]}},
    {"ball": {"material": "copper", "radius": 0.16, "mass": 25, "at": [-1.84, 2.2, 0]}},
    {"block 1": {"material": "wood", "shape": "box[r=0.12]", "at": [0.45, 0.12, 0]}},
    {"block 2": {"material": "wood", "shape": "box[r=0.12]", "at": [0.45, 0.36, 0]}},
    {"block 3": {"material": "wood", "shape": "box[r=0.12]", "at": [0.45, 0.6, 0]}},
    {"block 4": {"material": "wood", "shape": "box[r=0.12]", "at": [0.45, 0.84, 0]}},
    {"block 5": {"material": "wood", "shape": "box[r=0.12]", "at": [0.45, 1.08, 0]}},
    {"block 6": {"material": "wood", "shape": "box[r=0.12]", "at": [0.45, 1.32, 0]}}
  ],
  "events": [
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 1"}, "anchor": [0.0, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 2"}, "b": {"name": "link 1"}, "anchor": [-0.14, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 3"}, "b": {"name": "link 2"}, "anchor": [-0.28, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 4"}, "b": {"name": "link 3"}, "anchor": [-0.42, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 5"}, "b": {"name": "link 4"}, "anchor": [-0.56, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 6"}, "b": {"name": "link 5"}, "anchor": [-0.7, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 7"}, "b": {"name": "link 6"}, "anchor": [-0.84, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 8"}, "b": {"name": "link 7"}, "anchor": [-0.98, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 9"}, "b": {"name": "link 8"}, "anchor": [-1.12, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 10"}, "b": {"name": "link 9"}, "anchor": [-1.26, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 11"}, "b": {"name": "link 10"}, "anchor": [-1.4, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "link 12"}, "b": {"name": "link 11"}, "anchor": [-1.54, 2.2, 0]},
    {"type": "add_joint", "kind": "spherical", "a": {"name": "ball"}, "b": {"name": "link 12"}, "anchor": [-1.68, 2.2, 0]}
  ]
}
