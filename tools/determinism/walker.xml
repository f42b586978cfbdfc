<!-- It has every kind of joint, drive and constraint, and angles and a mesh that the importer must work out. -->
<mujoco model="walker">
  <default>
    <joint damping="0.2" armature="0.005"/>
    <geom type="capsule" size="0.025" friction="0.9"/>
    <position kp="40" dampratio="1" forcerange="-12 12"/>
    <default class="hip"><joint axis="0 1 0" range="-40 40"/></default>
    <default class="knee"><joint type="slide" axis="0 0 1" range="0 0.06" stiffness="50" damping="5"/></default>
  </default>
  <asset>
    <mesh name="wedge" vertex="0 0 0  0.08 0 0  0 0.06 0  0 0 0.05" face="0 2 1  0 1 3  0 3 2  1 2 3"/>
  </asset>
  <worldbody>
    <body name="torso" pos="0 0 0.22" euler="2 -3 5">
      <freejoint/>
      <geom type="box" size="0.2 0.1 0.03" density="600"/>
      <geom type="mesh" mesh="wedge" pos="0.1 0 0.03" axisangle="0 0 1 -40"/>
      <body name="front" pos="0.17 0 0">
        <joint name="front_hip" class="hip"/>
        <geom fromto="0 0 0 0 0 -0.1"/>
        <body name="front_foot" pos="0 0 -0.16">
          <joint name="front_knee" class="knee"/>
          <geom fromto="0 -0.12 0 0 0.12 0"/>
        </body>
      </body>
      <body name="back" pos="-0.17 0 0">
        <joint name="back_hip" class="hip" frictionloss="0.05"/>
        <geom fromto="0 0 0 0 0 -0.1"/>
        <body name="back_foot" pos="0 0 -0.16">
          <joint name="back_knee" class="knee"/>
          <geom type="cylinder" fromto="0 -0.12 0 0 0.12 0"/>
        </body>
      </body>
      <body name="tail" pos="-0.22 0 0.03">
        <joint type="ball" range="0 30" damping="0.005" armature="0"/>
        <geom type="ellipsoid" size="0.06 0.02 0.02" pos="-0.06 0 0"/>
      </body>
    </body>
  </worldbody>
  <equality><joint joint1="back_knee" joint2="front_knee" polycoef="0.06 -1"/></equality>
  <actuator>
    <position name="front" joint="front_hip"/>
    <position name="back" joint="back_hip"/>
  </actuator>
</mujoco>
