uniform sampler2DArray box;

in vec2 coordinates;
flat in float layer;

out vec4 pixel;

void main() {
    pixel = texture(box, vec3(coordinates, layer));
}
