uniform mat4 projection;
uniform sampler2D table;  // for each frame of each texture: its layer, and its scale across and down
uniform int frame;
uniform float time;

in vec3 position;
in vec4 surface;  // texel coordinates, first row of the table, number of frames
in vec2 luxel;
in vec3 manner;  // flow in texels a second, ripple in texels, opacity

out vec4 coordinates;
flat out float layer;
#if !LIT
flat out vec4 liquid;  // ripple across and down, opacity, phase
#endif

void main() {
    int row = int(surface.z) + frame % int(surface.w);
    vec3 entry = texelFetch(table, ivec2(row % TABLE_WIDTH, row / TABLE_WIDTH), 0).xyz;
    vec2 place = surface.xy * entry.yz - vec2(fract(manner.x * time * entry.y), 0.0);
    layer = entry.x;
#if LIT
    coordinates = vec4(place, luxel);
#else
    coordinates = vec4(place, surface.ts / 16.0);
    liquid = vec4(manner.y * entry.yz, manner.z, mod(time, radians(360.0)));
#endif
    gl_Position = projection * vec4(position, 1.0);
}
