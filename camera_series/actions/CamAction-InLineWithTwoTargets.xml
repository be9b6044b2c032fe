<!-- The target, with a second one beyond them. -->
<camera-action version="1">
  <camera-modifier file-name="CamMod-InLineWithTwoTargets"/>
  <camera-modifier file-name="CamMod-FOV-Normal"/>
</camera-action>
