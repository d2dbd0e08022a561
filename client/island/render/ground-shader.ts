import { CENTRE } from '../../../shared/island/terrain.ts';
import { glslColour as rgb } from './colours.ts';
import { lampShader } from './lamp-map.ts';

/** Land and sea are one flat surface, painted from each point's distance to the shore. */
export const groundShader = /* glsl */ `
  ${lampShader}
  uniform sampler2D noiseMap;
  uniform float seconds, darkness;
  uniform vec3 grid;
  varying vec2 place;
  varying float inland;

  float over(float edge, float value) {
    return smoothstep(edge - 0.035, edge + 0.035, value);
  }

  vec3 paving(vec2 offset, float reach) {
    float course = floor(reach / 0.62);
    float along = atan(offset.y, offset.x) / 6.2832 * (4.0 + course * 5.0) + course * 0.37;
    float joint = min(abs(fract(reach / 0.62 + 0.5) - 0.5) * 0.62, abs(fract(along + 0.5) - 0.5) * 0.8);
    float wear = fract(sin(floor(along) * 12.9 + course * 78.2) * 437.5);
    vec3 slab = mix(${rgb(0xb4b1b8)}, ${rgb(0xd8d0c4)}, wear);
    return mix(${rgb(0x86858f)}, slab, smoothstep(0.01, 0.05, joint));
  }

  vec3 land(vec4 noise) {
    vec3 sand = mix(${rgb(0xf0d596)}, ${rgb(0xf9e6b0)}, over(5.0, noise.b * 10.0));
    sand = mix(${rgb(0xd6b377)}, sand, smoothstep(0.25, 0.7, inland));
    vec3 grass = mix(${rgb(0x68b84c)}, ${rgb(0x79c554)}, over(3.4, noise.g * 5.0 + noise.a * 2.0));
    grass = mix(grass, ${rgb(0x9bd35e)}, smoothstep(0.45, 0.85, noise.r) * 0.7);
    float turf = inland - 2.3 + (noise.g - 0.5) * 1.8 + (noise.a - 0.5) * 0.55;
    sand *= 1.0 - 0.18 * smoothstep(-0.45, 0.0, turf);
    vec3 colour = mix(sand, mix(${rgb(0x4f9a43)}, grass, over(0.14, turf)), over(0.0, turf));

    #ifdef PLAZA
      vec2 offset = place - ${CENTRE}.0;
      float reach = length(offset);
      colour = mix(colour, ${rgb(0xb9a672)}, 0.75 * over(reach, 2.45 + noise.a * 0.6));
      colour = mix(colour, paving(offset, reach), over(reach, 2.5));
    #endif
    vec2 toEdge = abs(fract(place + 0.5) - 0.5);
    float line = smoothstep(0.455, 0.49, max(toEdge.x, toEdge.y));
    return mix(colour, vec3(1.0), line * grid.z * 0.4 * smoothstep(5.0, 1.0, distance(place, grid.xy)));
  }

  // Alpha is how much of it is foam.
  vec4 sea(float depth, vec4 noise) {
    vec4 swell = texture2D(noiseMap, place * vec2(0.034, 0.052) + seconds * vec2(0.004, 0.007));
    vec4 chop = texture2D(noiseMap, place * vec2(0.029, 0.047) - seconds * vec2(0.006, 0.002));
    float shelf = depth + (swell.g - 0.5) * 1.3;
    vec3 colour = mix(${rgb(0x9fe8cf)}, ${rgb(0x3ccfcf)}, smoothstep(0.0, 1.5, depth));
    colour = mix(colour, ${rgb(0x1fa9cc)}, smoothstep(2.2, 3.4, shelf));
    colour = mix(colour, ${rgb(0x1673b8)}, smoothstep(4.0, 11.0, shelf));
    float ripple = smoothstep(0.035, 0.01, abs(swell.b - chop.b));
    colour += ripple * mix(0.13, 0.025, smoothstep(0.0, 7.0, depth)) * vec3(0.7, 1.0, 1.0);

    float lap = 1.0 - over(0.14 + swell.a * 0.3, depth);
    float roll = fract(depth * 0.42 + seconds * 0.17 + noise.g * 0.7);
    float breaker = smoothstep(0.0, 0.02, roll) * smoothstep(0.17, 0.04, roll + (chop.a - 0.5) * 0.16);
    breaker *= smoothstep(3.8, 0.8, depth) * smoothstep(0.25, 0.5, swell.g);
    float cap = smoothstep(0.6, 0.63, swell.a * chop.b) * smoothstep(2.0, 5.0, depth);
    float foam = max(lap, max(breaker * 0.85, cap * 0.55));
    return vec4(mix(colour, vec3(0.95), foam), foam);
  }

  vec3 ground(out vec3 shine) {
    vec4 noise = texture2D(noiseMap, place * 0.03);
    vec3 colour = vec3(0.0);
    shine = vec3(0.0);
    #ifdef LAND
      colour = land(noise);
    #endif
    #ifdef SEA
      float depth = sin(seconds * 1.07 + noise.r * 9.0) * 0.14 + 0.1 - inland;
      vec4 water = sea(depth, noise);
      float wet = over(0.0, depth);
      colour = mix(colour, water.rgb, wet);
      shine = wet * darkness * (water.a * vec3(0.03, 0.26, 0.34) + water.rgb * 0.025);
    #endif
    vec4 lamp = lampsAt(place);
    colour *= 1.0 - lamp.a * vec3(0.52, 0.46, 0.34);
    // Lamps light a greyer ground than the sun does, or every flame would turn the grass lime.
    shine += mix(colour, vec3(dot(colour, vec3(0.33))), 0.6) * lamp.rgb * 1.5;
    // The eye loses colour in the dark.
    return mix(colour, vec3(dot(colour, vec3(0.36))), darkness * darkness * darkness * 0.3);
  }`;
