// Five steel balls on strings. One swings in, and one swings out.
{
  "name": "Newton's cradle",
  "world": {"bounds": {"min": [-1.3, 0, -0.5], "max": [1.3, 1.3, 0.5]}, "systems": {"rigid": {"restitution": 0.995, "friction": 0}}},
  "entities": [
    {"ball 1": {"radius": 0.1, "at": [-1.0476, 0.573, 0]}},
    {"ball 2": {"radius": 0.1, "at": [-0.201, 0.3, 0]}},
    {"ball 3": {"radius": 0.1, "at": [0.0, 0.3, 0]}},
    {"ball 4": {"radius": 0.1, "at": [0.201, 0.3, 0]}},
    {"ball 5": {"radius": 0.1, "at": [0.402, 0.3, 0]}}
  ],
  "events": [
    {"type": "add_joint", "kind": "distance", "a": {"name": "ball 1"}, "anchor": [-0.402, 1.2, -0.3]},
    {"type": "add_joint", "kind": "distance", "a": {"name": "ball 1"}, "anchor": [-0.402, 1.2, 0.3]},
    {"type": "add_joint", "kind": "distance", "a": {"name": "ball 2"}, "anchor": [-0.201, 1.2, -0.3]},
    {"type": "add_joint", "kind": "distance", "a": {"name": "ball 2"}, "anchor": [-0.201, 1.2, 0.3]},
    {"type": "add_joint", "kind": "distance", "a": {"name": "ball 3"}, "anchor": [0.0, 1.2, -0.3]},
    {"type": "add_joint", "kind": "distance", "a": {"name": "ball 3"}, "anchor": [0.0, 1.2, 0.3]},
    {"type": "add_joint", "kind": "distance", "a": {"name": "ball 4"}, "anchor": [0.201, 1.2, -0.3]},
    {"type": "add_joint", "kind": "distance", "a": {"name": "ball 4"}, "anchor": [0.201, 1.2, 0.3]},
    {"type": "add_joint", "kind": "distance", "a": {"name": "ball 5"}, "anchor": [0.402, 1.2, -0.3]},
    {"type": "add_joint", "kind": "distance", "a": {"name": "ball 5"}, "anchor": [0.402, 1.2, 0.3]}
  ]
}
