uniform mat4 projection;
uniform mat4 placing;
uniform vec3 eye;
uniform float swelling;  // units along the normal, for a power-up's shell

in vec3 position;
in vec3 normal;
in vec3 paint;  // coordinates in the skin, and 1 where it glows

out vec3 facing;
out vec3 to_eye;
out vec3 place;

void main() {
    vec4 point = placing * vec4(position + swelling * normal, 1.0);
    facing = mat3(placing) * normal;
    to_eye = normalize(eye - point.xyz);
    place = paint;
    gl_Position = projection * point;
}
