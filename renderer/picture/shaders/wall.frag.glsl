// Nearly every pixel of a picture runs this, on a software driver. Two fetches are all that it can afford,
// and even a bias of nothing costs it a tenth more.
uniform sampler2DArray layers;
uniform sampler2D lightmap;
uniform float gain;

in vec4 coordinates;
flat in float layer;

out vec4 pixel;

void main() {
#if SHARPNESS
    vec3 paint = texture(layers, vec3(coordinates.xy, layer), -float(SHARPNESS)).rgb;
#else
    vec3 paint = texture(layers, vec3(coordinates.xy, layer)).rgb;
#endif
    pixel = vec4(shoulder(paint * texture(lightmap, coordinates.zw).rgb * gain), 1.0);
}
