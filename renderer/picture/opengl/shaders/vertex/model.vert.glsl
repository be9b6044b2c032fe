// The map's light from above and from the camera, one passing light, and a rim that lifts a player off the wall.
const vec3 KEY = vec3(0.42, 0.28, 0.86);
const vec3 GLOW = vec3(1.7);

uniform mat4 projection;
uniform vec3 eye;
uniform mat4 placing;
uniform vec4 shading[4];  // light and the skin's gain; flash and gloss; way to the flash and glow; rim and opacity

in vec3 position;
in vec3 normal;
in vec3 paint;  // coordinates in the skin, and 1 where it glows

out vec2 place;
out vec3 lit;
out vec3 sheen;
flat out float opacity;

void main() {
    vec4 point = placing * vec4(position, 1.0);
    vec3 facing = normalize(mat3(placing) * normal + 1e-6);
    vec3 to_eye = normalize(eye - point.xyz);
    float head_on = clamp(dot(facing, to_eye), 0.0, 1.0);
    float key = dot(facing, KEY);

    lit = shading[0].rgb * (0.52 + 0.16 * key + 0.42 * max(key, 0.0) + 0.34 * head_on);
    lit += shading[1].rgb * max(0.35 + 0.65 * dot(facing, shading[2].xyz), 0.0);
    lit = mix(lit, GLOW, max(paint.z, shading[2].w)) * shading[0].w;

    float shine = pow(max(dot(facing, normalize(KEY + to_eye)), 1e-3), 14.0);
    sheen = shading[0].rgb * shine * shading[1].w + shading[3].rgb * pow(1.001 - head_on, 4.0);
    place = paint.xy;
    opacity = shading[3].w;
    gl_Position = projection * point;
}
