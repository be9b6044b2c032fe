// A power-up's shell: faint where it faces the eye, so that the player shows through, and bright at its outline.
uniform vec3 colour;

in float edge;

out vec4 pixel;

void main() {
    pixel = vec4(colour, 0.45) * (0.22 + 0.6 * edge * edge);
}
