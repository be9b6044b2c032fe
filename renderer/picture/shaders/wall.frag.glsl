// Nearly every pixel of a picture runs this, on a software driver. Two fetches are all that it can afford.
uniform sampler2DArray layers;
uniform sampler2D lightmap;
uniform float gain;

in vec4 coordinates;
flat in float layer;

out vec4 pixel;

void main() {
    vec3 paint = texture(layers, vec3(coordinates.xy, layer), -SHARPNESS).rgb;
    pixel = vec4(shoulder(paint * texture(lightmap, coordinates.zw).rgb * gain), 1.0);
}
