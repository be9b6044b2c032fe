<!-- Follows the target, looking where they look. -->
<camera-action version="1">
  <camera-modifier file-name="CamMod-LocationRelative-BackLong"/>
  <camera-modifier file-name="CamMod-RotationRelative-Forward"/>
  <camera-modifier file-name="CamMod-FOV-Normal"/>
</camera-action>
