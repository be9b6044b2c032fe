// A cube map by hand, in the layout of the game's six pictures.
const float BRIGHTNESS = 1.4;  // the walls are brighter than in the game, and the sky must keep up

uniform sampler2DArray box;

in vec3 direction;

out vec4 pixel;

void main() {
    vec3 size = abs(direction);
    vec3 way = sign(direction);
    float longest = max(size.x, max(size.y, size.z));
    vec3 side = size.x == longest ? vec3(-way.x * direction.y, -direction.z, 0.5 - 0.5 * way.x)
              : size.y == longest ? vec3(way.y * direction.x, -direction.z, 2.5 - 0.5 * way.y)
                                  : vec3(-direction.y, way.z * direction.x, 4.5 - 0.5 * way.z);
    vec3 paint = texture(box, vec3(0.5 + side.xy * (0.5 / longest), side.z)).rgb;
    pixel = vec4(shoulder(paint * BRIGHTNESS), SKY_ID);
}
