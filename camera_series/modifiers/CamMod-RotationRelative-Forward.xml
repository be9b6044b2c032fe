<!-- Faces the way that the target does. -->
<camera-modifier version="1">
  <type>ATCamMod_RotationRelative</type>
  <target>?</target>
  <yaw>0</yaw>
</camera-modifier>
