<!-- Over the first target, towards the second. -->
<camera-modifier version="1">
  <type>ATCamMod_InLineWithTwoTargets</type>
  <target>?</target>
  <target2>?</target2>
  <distance>100</distance>
  <z-offset>75</z-offset>
  <adjust-pitch>-20</adjust-pitch>
</camera-modifier>
