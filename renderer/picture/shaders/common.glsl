// Bright colours roll off instead of clipping: the slope is 1 at black, and 0 at white, which 2 maps to.
vec3 shoulder(vec3 colour) {
    colour = min(colour, 2.0);
    return colour - 0.25 * colour * colour;
}
