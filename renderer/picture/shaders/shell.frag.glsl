// A power-up's shell: faint where it faces the eye, so that the player shows through, and bright at its outline.
uniform vec3 colour;

in vec3 facing;
in vec3 to_eye;

out vec4 pixel;

void main() {
    float edge = 1.0 - clamp(dot(facing, to_eye) * inversesqrt(dot(facing, facing) + 1e-6), 0.0, 1.0);
    pixel = vec4(colour, 0.45) * (0.22 + 0.6 * edge * edge);
}
