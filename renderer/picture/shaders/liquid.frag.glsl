// Water, lava and glass, which take no lightmap.
const float BRIGHTNESS = 1.45;

uniform vec3 medium;

in vec4 coordinates;
flat in vec4 liquid;

out vec4 pixel;

void main() {
    vec4 paint = paint_at(coordinates.xy + liquid.xy * sin(coordinates.zw + liquid.w));
    pixel = vec4(shoulder(paint.rgb * medium * BRIGHTNESS), 1.0) * paint.a * liquid.z;
}
