<!-- Faces against the target. -->
<camera-modifier version="1">
  <type>ATCamMod_RotationRelative</type>
  <target>?</target>
  <yaw>180</yaw>
</camera-modifier>
