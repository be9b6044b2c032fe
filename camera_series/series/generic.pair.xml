<!-- Any event with two actors: the one in focus, and then both. -->
<camera-actions version="1">
  <camera-action file-name="CamAction-FollowPlayerFrontLong" target="[focusActor]"
    start-time="[timestamp]-4" end-time="[timestamp]-2"/>
  <camera-action file-name="CamAction-InLineWithTwoTargets" target="[focusActor]" target2="[otherActor]"
    start-time="[timestamp]-2" end-time="[timestamp]+2" transition-end-time="[timestamp]-1"
    importance="10" must-include-timestamp="[timestamp]"/>
</camera-actions>
