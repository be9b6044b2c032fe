<!-- The target's face. -->
<camera-action version="1">
  <camera-modifier file-name="CamMod-LocationRelative-Closeup"/>
  <camera-modifier file-name="CamMod-RotationLookAt-Head"/>
  <camera-modifier file-name="CamMod-FOV-Narrow"/>
</camera-action>
