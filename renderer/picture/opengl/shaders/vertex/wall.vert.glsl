uniform mat4 projection;
uniform sampler2D table;  // for each frame of each texture: its cell of the atlas, then its size in the map's texels
uniform int frame;
uniform float time;
uniform vec3 eye;
uniform float pixel_size;  // at a depth of one unit

in vec3 position;
in vec2 texel;
in vec2 luxel;
in vec2 animation;   // first row of the table, number of frames
in vec2 density;     // texels in a unit
in vec3 behaviour;   // flow in texels a second, ripple in texels, opacity
in vec4 plane;

out vec4 coordinates;
out float depth;
flat out vec4 cell;
flat out vec2 spread;
#if LIT
flat out float surface_id;
#else
flat out vec4 liquid;  // ripple across and down, opacity, phase
#endif

void main() {
    int entry = 2 * (int(animation.x) + frame % int(animation.y));
    ivec2 at = ivec2(entry % TABLE_WIDTH, entry / TABLE_WIDTH);
    cell = texelFetch(table, at, 0);
    vec2 scale = 1.0 / texelFetch(table, at + ivec2(1, 0), 0).xy;
    vec2 place = texel * scale - vec2(fract(behaviour.x * time * scale.x), 0.0);
#if LIT
    coordinates = vec4(place, luxel);
    surface_id = mix(FIRST_WALL_ID, LAST_WALL_ID, fract(dot(plane, vec4(3.137, 5.419, 7.793, 0.0731))));
#else
    coordinates = vec4(place, texel.ts / 16.0);
    liquid = vec4(behaviour.y * scale, behaviour.z, mod(time, radians(360.0)));
#endif
    vec2 fineness = density * scale * cell.zw;
    spread = vec2(pixel_size * max(fineness.x, fineness.y), 1.0 / max(dot(plane.xyz, eye) - plane.w, 0.01));
    gl_Position = projection * vec4(position, 1.0);
    depth = gl_Position.w;
}
