<!-- The victim's face, and then their death with the killer beyond. -->
<camera-actions version="1">
  <camera-action file-name="CamAction-FollowPlayerCloseup" target="[victimPawn]"
    start-time="[timestamp]-5" end-time="[timestamp]-3"/>
  <camera-action file-name="CamAction-InLineWithTwoTargets" target="[victimPawn]" target2="[killerPawn]"
    start-time="[timestamp]-3" end-time="[timestamp]+1.5" transition-end-time="[timestamp]-2"
    importance="10" must-include-timestamp="[timestamp]"/>
</camera-actions>
