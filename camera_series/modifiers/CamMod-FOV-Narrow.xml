<!-- A long lens, for faces. -->
<camera-modifier version="1">
  <type>ATCamMod_FOV</type>
  <FOV>45</FOV>
</camera-modifier>
