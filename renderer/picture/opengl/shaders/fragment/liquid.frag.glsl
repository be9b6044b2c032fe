// Water, lava and glass, which take no lightmap.
uniform vec3 gain;

in vec4 coordinates;
flat in vec4 liquid;

out vec4 pixel;

void main() {
    vec4 paint = paint_at(coordinates.xy + liquid.xy * sin(coordinates.zw + liquid.w));
    pixel = vec4(shoulder(paint.rgb * gain), 1.0) * paint.a * liquid.z;
}
