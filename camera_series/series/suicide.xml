<!-- The player's last moments, with whatever kills them in view. -->
<camera-actions version="1">
  <camera-action file-name="CamAction-FollowPlayerFrontLong" target="[playerPawn]"
    start-time="[timestamp]-5" end-time="[timestamp]-2.5"/>
  <camera-action file-name="CamAction-FollowPlayerSideHigh" target="[playerPawn]"
    start-time="[timestamp]-2.5" end-time="[timestamp]+1.5" transition-end-time="[timestamp]-1.5"
    importance="10" must-include-timestamp="[timestamp]"/>
</camera-actions>
