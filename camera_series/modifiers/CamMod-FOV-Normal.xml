<!-- The game's own field of view. -->
<camera-modifier version="1">
  <type>ATCamMod_FOV</type>
  <FOV>90</FOV>
</camera-modifier>
