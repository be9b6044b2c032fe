uniform vec4 tint;

out vec4 pixel;

void main() {
    pixel = vec4(tint.rgb, 1.0) * tint.a;
}
