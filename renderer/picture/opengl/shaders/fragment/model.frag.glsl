uniform sampler2D skin;
uniform float surface_id;

in vec2 place;
in vec3 lit;
in vec3 sheen;
flat in float opacity;

out vec4 pixel;

void main() {
    vec4 paint = texture(skin, place);
    pixel = vec4(shoulder(paint.rgb * lit + sheen), 1.0) * (opacity * paint.a);
    pixel.a = opacity < 1.0 ? pixel.a : surface_id;
}
