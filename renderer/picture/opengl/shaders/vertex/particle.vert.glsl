// Where a particle is, and how it looks, as a function of its age. Each comes as four equal vertices.
uniform mat4 projection;
uniform vec3 eye;
uniform float time;
uniform float spread;      // the tangent of half the field of view, along the picture's longer side
uniform float pixel_size;  // at a distance of one unit

in vec4 start;   // position, time of birth
in vec4 motion;  // velocity, seconds of life
in vec4 line;    // half its length as a vector, gravity
in vec4 young;   // colour at birth: the light that it adds, and the share that it hides
in vec4 old;     // colour at death
in vec4 form;    // radius at birth and at death, drag, shape
in vec3 behaviour;  // seconds of its path that it is drawn over, turn, how far it fades

out vec2 place;
out vec4 colour;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * 2.0 - 1.0;
    float age = max(time - start.w, 0.0);
    float spent = age / motion.w;
    float drag = max(form.z, 0.01);
    float slowed = exp(-drag * age);
    vec3 fall = vec3(0.0, 0.0, -line.w * age);
    vec3 reach = line.xyz + (motion.xyz * slowed + fall) * min(behaviour.x, age);
    vec3 point = start.xyz + motion.xyz * (1.0 - slowed) / drag + 0.5 * fall * age + reach * corner.y;

    vec3 to_eye = eye - point;
    float range = max(length(to_eye), 0.01);
    to_eye /= range;
    bool is_round = dot(reach, reach) < 1e-6;
    vec3 across = normalize(cross(is_round ? vec3(0.001, 0.0, 1.0) : reach, to_eye) + 1e-7);
    vec3 along = int(form.w) == BEAM ? vec3(0.0) : cross(to_eye, across);  // a beam's lengths meet end to end
    vec2 turned = is_round ? mat2(cos(behaviour.y), sin(behaviour.y), -sin(behaviour.y), cos(behaviour.y)) * corner : corner;

    // One that is thinner than a pixel would flicker, so it is drawn wider and fainter.
    float radius = mix(form.x, form.y, spent * (2.0 - spent));
    float drawn = max(radius, 1.3 * pixel_size * range);
    point += (across * turned.x + along * turned.y) * drawn;
    // Slid towards the eye, a puff against a wall is not cut by it, and still covers the same pixels.
    point = mix(point, eye, min(0.7 * radius / range, 0.5));

    // What lingers, such as smoke, blood or sparks, clears the lens sooner than a flame, a halo or a beam does.
    bool lingers = behaviour.z > 0.0 && int(form.w) != BEAM;
    float clear_of_lens = lingers ? smoothstep(2.0, 5.0, range * spread / max(radius, 16.0))
                                  : smoothstep(1.2, 3.5, range / max(radius, 8.0));
    colour = mix(young, old, spent) * (1.0 - behaviour.z * spent * spent) * radius / drawn * clear_of_lens;
    place = vec2((form.w + 0.5 + 0.49 * corner.x) / float(SHAPES), 0.5 + 0.49 * corner.y);
    // A puff that has faded out before the lens would fill the picture with nothing.
    bool is_spent = is_round && all(lessThan(colour, vec4(0.004)));
    gl_Position = is_spent ? vec4(2.0, 2.0, 2.0, 1.0) : projection * vec4(point, 1.0);
}
