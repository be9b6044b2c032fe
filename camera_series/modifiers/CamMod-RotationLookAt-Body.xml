<!-- Keeps the target's body in the middle of the picture. -->
<camera-modifier version="1">
  <type>ATCamMod_RotationLookAt</type>
  <target>?</target>
</camera-modifier>
