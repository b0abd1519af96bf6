// Normal deviates from a hash, and the shader's sine hash, which wraps round.
kernel void deviates(global float2 *normal, global float *noise, global const uint *seed) {
  size_t i = get_global_id(0);
  uint h = seed[i] * 747796405u + 2891336453u;
  float u = ((h >> 8) + 1) * 0x1p-24f, c, whole;
  float s = sincos(6.2831853f * (seed[i] >> 8) * 0x1p-24f, &c);
  normal[i] = sqrt(-2.0f * log(u)) * (float2)(c, s);
  noise[i] = fract(sin(i * 12.9898f) * 43758.5453f, &whole) + fmod(u * 40.0f / 3.0f, 1.5f);
}
