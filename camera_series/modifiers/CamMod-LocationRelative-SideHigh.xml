<!-- Off the target's right shoulder, looking down. -->
<camera-modifier version="1">
  <type>ATCamMod_LocationRelative</type>
  <target>?</target>
  <direction-yaw>120</direction-yaw>
  <direction-pitch>30</direction-pitch>
  <distance>150</distance>
</camera-modifier>
