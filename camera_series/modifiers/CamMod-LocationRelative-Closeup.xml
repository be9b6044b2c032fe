<!-- Just ahead of the target, and above. -->
<camera-modifier version="1">
  <type>ATCamMod_LocationRelative</type>
  <target>?</target>
  <direction-yaw>0</direction-yaw>
  <direction-pitch>30</direction-pitch>
  <distance>55</distance>
</camera-modifier>
