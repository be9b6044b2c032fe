const float BRIGHTNESS = 1.4;  // the walls are brighter than in the game, and the sky must keep up

uniform sampler2DArray box;

in vec2 coordinates;
flat in float layer;

out vec4 pixel;

void main() {
    pixel = vec4(shoulder(texture(box, vec3(coordinates, layer)).rgb * BRIGHTNESS), 1.0);
}
