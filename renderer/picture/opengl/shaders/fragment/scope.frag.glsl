// A telescopic sight: a round window in a dark surround, with hairs that thicken into posts.
uniform vec2 size;    // of the picture, in pixels
uniform float share;  // how far it has come up to the eye

out vec4 pixel;

void main() {
    float radius = 0.5 * min(size.x, size.y) * mix(1.7, 0.97, share);
    vec2 offset = abs(gl_FragCoord.xy - 0.5 * size);
    float outward = length(offset) / radius;
    float half_width = max(radius * mix(0.002, 0.011, smoothstep(0.5, 0.54, outward)), 0.8);
    float hair = clamp(half_width + 0.5 - min(offset.x, offset.y), 0.0, 1.0) * smoothstep(0.015, 0.03, outward);
    float glass = max(0.85 * hair, 0.6 * pow(min(outward, 1.0), 10.0));
    float surround = mix(1.0, 0.8, smoothstep(1.03, 1.12, outward));
    pixel = vec4(0.0, 0.0, 0.0, share * mix(glass, surround, smoothstep(0.99, 1.0, outward)));
}
