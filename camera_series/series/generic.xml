<!-- Any event at all: whoever it is about, and what is around them. -->
<camera-actions version="1">
  <camera-action file-name="CamAction-FollowPlayerFrontLong" target="[focusActor]"
    start-time="[timestamp]-4" end-time="[timestamp]-2"/>
  <camera-action file-name="CamAction-FollowPlayerSideHigh" target="[focusActor]"
    start-time="[timestamp]-2" end-time="[timestamp]+2" transition-end-time="[timestamp]-1"
    importance="10" must-include-timestamp="[timestamp]"/>
</camera-actions>
