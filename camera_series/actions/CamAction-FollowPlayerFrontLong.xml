<!-- Leads the target, looking back at all of them. -->
<camera-action version="1">
  <camera-modifier file-name="CamMod-LocationRelative-FrontLong"/>
  <camera-modifier file-name="CamMod-RotationRelative-Backward"/>
  <camera-modifier file-name="CamMod-FOV-Normal"/>
</camera-action>
