uniform sampler2D shapes;  // side by side: the light in the colour, the cover in the alpha

in vec2 place;
in vec4 colour;

out vec4 pixel;

void main() {
    pixel = colour * texture(shapes, place);
}
