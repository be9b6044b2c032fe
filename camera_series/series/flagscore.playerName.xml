<!-- The carrier, their face, and then their own flag, which they touch to score. -->
<camera-actions version="1">
  <camera-action file-name="CamAction-FollowPlayerFrontLong" target="[playerPawn]"
    start-time="[timestamp]-9" end-time="[timestamp]-6"/>
  <camera-action file-name="CamAction-FollowPlayerCloseup" target="[playerPawn]"
    start-time="[timestamp]-6" end-time="[timestamp]-3" transition-end-time="[timestamp]-5"/>
  <camera-action file-name="CamAction-InLineWithTwoTargets" target="[playerPawn]" target2="[flagName]"
    start-time="[timestamp]-3" end-time="[timestamp]+3" transition-end-time="[timestamp]-2"
    importance="10" must-include-timestamp="[timestamp]"/>
</camera-actions>
