uniform mat4 projection;
uniform mat3 turn;

in vec3 direction;
in vec3 place;

out vec2 coordinates;
flat out float layer;

void main() {
    coordinates = place.xy;
    layer = place.z;
    vec4 projected = projection * vec4(turn * direction, 0.0);
    gl_Position = vec4(projected.xy, 0.999999 * projected.w, projected.w);  // just within the far plane
}
