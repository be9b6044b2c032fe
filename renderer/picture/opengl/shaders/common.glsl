// What is opaque writes one of these as its alpha, for `antialiasing.py`. Walls have one for each plane.
// Models have 1, but for those that `outlines.py` marks.
const float FIRST_WALL_ID = 0.01, LAST_WALL_ID = 0.91, SKY_ID = 0.92;

// Bright colours roll off instead of clipping: the slope is 1 at black, and 0 at white, which 2 maps to.
vec3 shoulder(vec3 colour) {
    colour = min(colour, 2.0);
    return colour - 0.25 * colour * colour;
}
