<!-- The target and what is around them. -->
<camera-action version="1">
  <camera-modifier file-name="CamMod-LocationRelative-SideHigh"/>
  <camera-modifier file-name="CamMod-RotationLookAt-Body"/>
  <camera-modifier file-name="CamMod-FOV-Normal"/>
</camera-action>
