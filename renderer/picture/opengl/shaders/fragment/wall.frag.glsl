// A wall's texture, lit by the lightmap.
uniform sampler2D lightmap;
uniform vec3 gain;

in vec4 coordinates;
flat in float surface_id;

out vec4 pixel;

void main() {
    pixel = vec4(shoulder(paint_at(coordinates.xy).rgb * texture(lightmap, coordinates.zw).rgb * gain), surface_id);
}
