uniform mat4 projection;
uniform mat4 to_sky;  // from a face's point to its direction from the eye, in a sky that may have turned

in vec3 position;

out vec3 direction;

void main() {
    direction = (to_sky * vec4(position, 1.0)).xyz;
    vec4 projected = projection * vec4(position, 1.0);
    gl_Position = vec4(projected.xy, 0.999999 * projected.w, projected.w);  // as in the game, it hides nothing
}
