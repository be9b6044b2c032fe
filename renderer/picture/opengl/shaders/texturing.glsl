// Reads a wall's texture from the atlas that `atlas.py` lays out, repeating it and choosing its mipmap.
uniform sampler2D atlas;
uniform vec2 atlas_texel;

flat in vec4 cell;    // the texture's left, top, width and height in the atlas
flat in vec2 spread;  // texels in a pixel at a depth of one unit, and one over the eye's height above the face
in float depth;

// `place` counts whole widths and heights of the texture.
vec4 paint_at(vec2 place) {
    float texels = clamp(depth * spread.x * max(depth * spread.y, 1.0), 1.0, float(1 << (LEVELS - 1)));
    int level = (floatBitsToInt(texels) >> 23) - 127;
    float scale = intBitsToFloat((127 - level) << 23);
    vec2 offset = vec2(min(float(level), 1.0) * (cell.z + float(GAP)),
                       max(floor(cell.w * (1.0 - 2.0 * scale)) + float(GAP * (level - 1)), 0.0));
    return texture(atlas, (cell.xy + offset + fract(place) * ceil(cell.zw * scale)) * atlas_texel);
}
