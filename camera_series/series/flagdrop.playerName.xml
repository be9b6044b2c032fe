<!-- The carrier and the ground that the flag falls on. -->
<camera-actions version="1">
  <camera-action file-name="CamAction-FollowPlayerSideHigh" target="[playerPawn]"
    start-time="[timestamp]-2" end-time="[timestamp]+1.5"
    importance="10" must-include-timestamp="[timestamp]"/>
</camera-actions>
