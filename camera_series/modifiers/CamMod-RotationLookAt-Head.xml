<!-- Keeps the target's head in the middle of the picture. -->
<camera-modifier version="1">
  <type>ATCamMod_RotationLookAt</type>
  <target>?</target>
  <bone>b_head</bone>
</camera-modifier>
