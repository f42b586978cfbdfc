// An arm picks up a box by friction alone, and sets it on a stand.
{
  "name": "robot arm",
  "world": {"bounds": {"min": [-0.3, 0, -0.3], "max": [0.75, 0.95, 0.7]}, "systems": {"rigid": {"restitution": 0, "friction": 0.8}}},
  "entities": [
    {"box": {"material": "wood", "shape": "box[r=0.035]", "at": [0.45, 0.035, 0]}},
    {"stand": {"material": "steel", "shape": "box[hx=0.09, hy=0.05, hz=0.09]", "at": [0, 0.05, 0.45], "motion": "static"}}
  ],
  "events": [
    // A string cannot span lines, so each part of the MJCF is a file that another includes.
    {"type": "spawn_robot", "name": "arm", "keyframe": "ready", "gravity_compensation": true, "self_collision": false,
     "xml": "<mujoco><include file='defaults.xml'/><worldbody><include file='base.xml'/></worldbody><include file='drives.xml'/><include file='gripper.xml'/><include file='poses.xml'/></mujoco>",
     "files": {
      "defaults.xml": "<mujoco><compiler angle='radian'/><default><joint axis='0 1 0' armature='0.01'/><geom rgba='0.95 0.55 0.15 1' density='600'/><position kp='200' kv='50'/></default></mujoco>",
      "base.xml": "<mujoco><body name='base'><geom type='cylinder' size='0.09 0.03' pos='0 0 0.03' rgba='0.4 0.43 0.5 1'/><include file='turret.xml'/></body></mujoco>",
      "turret.xml": "<mujoco><body name='turret' pos='0 0 0.07'><joint name='turn' axis='0 0 1' range='-3 3'/><geom type='cylinder' size='0.055 0.07' pos='0 0 0.07' rgba='0.85 0.87 0.9 1'/><include file='upper.xml'/></body></mujoco>",
      "upper.xml": "<mujoco><body name='upper' pos='0 0 0.13'><joint name='shoulder' range='-1.6 1.6'/><geom type='capsule' size='0.036' fromto='0 0 0 0 0 0.35'/><include file='fore.xml'/></body></mujoco>",
      "fore.xml": "<mujoco><body name='fore' pos='0 0 0.35'><joint name='elbow' range='-2.5 2.5'/><geom type='capsule' size='0.028' fromto='0 0 0 0 0 0.3'/><include file='hand.xml'/></body></mujoco>",
      "hand.xml": "<mujoco><body name='hand' pos='0 0 0.3'><joint name='wrist' range='-2 2'/><geom type='box' size='0.028 0.075 0.025' pos='0 0 0.045' rgba='0.85 0.87 0.9 1'/><include file='left.xml'/><include file='right.xml'/></body></mujoco>",
      "left.xml": "<mujoco><body name='left' pos='0 0.065 0.12'><joint name='grip' type='slide' axis='0 -1 0' range='0 0.05'/><geom type='box' size='0.02 0.007 0.05' friction='1.2' rgba='0.3 0.6 0.9 1'/></body></mujoco>",
      "right.xml": "<mujoco><body name='right' pos='0 -0.065 0.12'><joint name='mirror' type='slide' range='0 0.05'/><geom type='box' size='0.02 0.007 0.05' friction='1.2' rgba='0.3 0.6 0.9 1'/></body></mujoco>",
      "drives.xml": "<mujoco><actuator><position name='turn' joint='turn' kv='120' ctrlrange='-3 3'/><position name='shoulder' joint='shoulder' ctrlrange='-1.6 1.6'/><position name='elbow' joint='elbow' ctrlrange='-2.5 2.5'/><position name='wrist' joint='wrist' ctrlrange='-2 2'/></actuator></mujoco>",
      "gripper.xml": "<mujoco><equality><joint joint1='mirror' joint2='grip'/></equality><actuator><position name='grip' joint='grip' kp='800' kv='100' ctrlrange='0 0.05'/></actuator></mujoco>",
      "poses.xml": "<mujoco><keyframe><key name='ready' qpos='0 0.471 1.342 1.329 0 0' ctrl='0 0.471 1.342 1.329 0'/><key name='upright' qpos='0 0 0 0 0 0' ctrl='0 0 0 0 0'/></keyframe></mujoco>"}},
    // Reach, grip, lift, turn, lower, let go, rise, and turn back. The servos' damping smooths each step.
    {"type": "set_controls", "tick": 20, "target": {"name": "arm"}, "controls": {"shoulder": 0.876, "elbow": 1.617, "wrist": 0.648}},
    {"type": "set_controls", "tick": 110, "target": {"name": "arm"}, "controls": {"grip": 0.05}},
    {"type": "set_controls", "tick": 150, "target": {"name": "arm"}, "controls": {"shoulder": 0.471, "elbow": 1.342, "wrist": 1.329}},
    {"type": "set_controls", "tick": 210, "target": {"name": "arm"}, "controls": {"turn": -1.571}},
    {"type": "set_controls", "tick": 380, "target": {"name": "arm"}, "controls": {"shoulder": 0.666, "elbow": 1.582, "wrist": 0.893}},
    {"type": "set_controls", "tick": 460, "target": {"name": "arm"}, "controls": {"grip": 0}},
    {"type": "set_controls", "tick": 500, "target": {"name": "arm"}, "controls": {"shoulder": 0.471, "elbow": 1.342, "wrist": 1.329}},
    {"type": "set_controls", "tick": 550, "target": {"name": "arm"}, "controls": {"turn": 0}}
  ]
}
