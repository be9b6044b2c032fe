// A lit wall with holes. It is drawn twice: its solid texels among the walls, where they hide what comes later, and
// the rest among the glass. Those are its edges and, from afar, thin bars that a plain alpha test would lose.
const float SOLID = 0.9;

uniform sampler2D lightmap;
uniform vec3 gain;
uniform bool solid_part;

in vec4 coordinates;
flat in float surface_id;

out vec4 pixel;

void main() {
    vec4 paint = paint_at(coordinates.xy);
    if (paint.a < 0.01 || (paint.a > SOLID) != solid_part) {
        discard;
    }
    vec3 colour = shoulder(paint.rgb / paint.a * texture(lightmap, coordinates.zw).rgb * gain);
    pixel = solid_part ? vec4(colour, surface_id) : vec4(colour, 1.0) * paint.a;
}
