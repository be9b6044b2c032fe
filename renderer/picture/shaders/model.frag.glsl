// The map's light from above and from the camera, one passing light, and a rim that lifts a player off the wall.
const vec3 KEY = vec3(0.42, 0.28, 0.86);

uniform sampler2D skin;
uniform vec3 light;
uniform vec3 flash;
uniform vec3 to_flash;
uniform vec3 rim;
uniform vec4 finish;  // the skin's gain, its gloss, its least glow, and its opacity

in vec3 facing;
in vec3 to_eye;
in vec3 place;

out vec4 pixel;

void main() {
    vec3 normal = facing * inversesqrt(dot(facing, facing) + 1e-6);
    float head_on = clamp(dot(normal, to_eye), 0.0, 1.0);
    float key = dot(normal, KEY);
    vec3 lit = light * (0.52 + 0.16 * key + 0.42 * max(key, 0.0) + 0.34 * head_on);
    lit += flash * max(0.35 + 0.65 * dot(normal, to_flash), 0.0);

    float shine = max(dot(normal, normalize(KEY + to_eye)), 0.0);
    shine *= shine;
    shine *= shine;
    shine *= shine;
    float edge = (1.0 - head_on) * (1.0 - head_on);

    vec4 paint = texture(skin, place.xy);
    vec3 colour = paint.rgb * finish.x * mix(lit, vec3(1.7), max(place.z, finish.z));
    colour += light * shine * shine * finish.y + rim * edge * edge;
    pixel = vec4(shoulder(colour), 1.0) * finish.w * paint.a;
}
