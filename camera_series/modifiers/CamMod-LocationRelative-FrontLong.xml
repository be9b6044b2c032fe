<!-- Well ahead of the target. -->
<camera-modifier version="1">
  <type>ATCamMod_LocationRelative</type>
  <target>?</target>
  <direction-yaw>0</direction-yaw>
  <direction-pitch>0</direction-pitch>
  <distance>100</distance>
</camera-modifier>
