uniform mat4 projection;
uniform vec3 eye;
uniform mat4 placing;
uniform float swelling;  // units along the normal

in vec3 position;
in vec3 normal;

out float edge;

void main() {
    vec4 point = placing * vec4(position + swelling * normal, 1.0);
    edge = 1.0 - clamp(dot(normalize(mat3(placing) * normal + 1e-6), normalize(eye - point.xyz)), 0.0, 1.0);
    gl_Position = projection * point;
}
