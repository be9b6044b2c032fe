// Water, lava and glass, which take no lightmap.
const float BRIGHTNESS = 1.45;

uniform sampler2DArray layers;

in vec4 coordinates;
flat in float layer;
flat in vec4 liquid;

out vec4 pixel;

void main() {
    vec4 paint = texture(layers, vec3(coordinates.xy + liquid.xy * sin(coordinates.zw + liquid.w), layer));
    pixel = vec4(shoulder(paint.rgb * BRIGHTNESS), 1.0) * paint.a * liquid.z;
}
