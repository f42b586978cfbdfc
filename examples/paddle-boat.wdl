// A paddle boat goes ahead, backs and turns on the spot, driven only by the water that its wheels throw.
{
  "name": "paddle boat",
  "world": {
    "bounds": {"min": [-1.2, 0, -0.55], "max": [1.2, 0.7, 0.55]},
    "systems": {"fluid": {"h": 0.07, "c": 10}, "rigid": {"restitution": 0.1}}
  },
  "entities": [
    {"lake": {"material": "water", "shape": "box[hx=1.2, hy=0.11, hz=0.55]", "at": [0, 0.11, 0]}}
  ],
  "events": [
    // A string cannot span lines, so each part of the MJCF is a file that another includes.
    {"type": "spawn_robot", "name": "boat", "pos": [-0.7, 0.29, 0],
     "xml": "<mujoco><include file='drives.xml'/><worldbody><body name='hull'><freejoint/><include file='hull.xml'/><include file='cabin.xml'/><include file='port.xml'/><include file='starboard.xml'/></body></worldbody></mujoco>",
     "files": {
      "hull.xml": "<mujoco><geom type='box' size='0.3 0.13 0.06' density='220' rgba='0.92 0.9 0.85 1'/><geom type='box' size='0.092 0.092 0.06' pos='0.3 0 0' euler='0 0 45' density='60' rgba='0.92 0.9 0.85 1'/></mujoco>",
      "cabin.xml": "<mujoco><body name='cabin' pos='0 0 0.1'><geom type='box' size='0.12 0.08 0.04' density='40' rgba='0.95 0.7 0.25 1'/><geom type='cylinder' size='0.025 0.05' pos='0.05 0 0.09' density='40' rgba='0.95 0.7 0.25 1'/></body></mujoco>",
      "port.xml": "<mujoco><body name='port' pos='0 0.2 0.09'><joint name='port'/><geom class='paddle'/><geom class='paddle' euler='0 60 0'/><geom class='paddle' euler='0 120 0'/></body></mujoco>",
      "starboard.xml": "<mujoco><body name='starboard' pos='0 -0.2 0.09'><joint name='starboard'/><geom class='paddle'/><geom class='paddle' euler='0 60 0'/><geom class='paddle' euler='0 120 0'/></body></mujoco>",
      "drives.xml": "<mujoco><default><joint axis='0 1 0' armature='0.005'/><velocity kv='4' ctrlrange='-6 6'/><default class='paddle'><geom type='box' size='0.22 0.06 0.012' density='200' rgba='0.85 0.2 0.15 1'/></default></default><actuator><velocity name='port' joint='port'/><velocity name='starboard' joint='starboard'/></actuator></mujoco>"}},
    // Water pushes on a body's faces only if it reaches 4 particles from its centre, so the wheels are large.
    // Their speeds, in rad/s.
    {"type": "set_controls", "tick": 30, "target": {"name": "boat"}, "controls": {"port": 3.5, "starboard": 3.5}},
    {"type": "set_controls", "tick": 210, "target": {"name": "boat"}, "controls": {"port": -3.5, "starboard": -3.5}},
    {"type": "set_controls", "tick": 330, "target": {"name": "boat"}, "controls": {"port": 3, "starboard": -3}}
  ]
}
