// Built-ins that are undefined for some arguments, each given good ones. x is from 1 to 2.
kernel void domains(global float8 *out, global int *whole, global const float *in) {
  int i = get_global_id(0);
  float x = in[i];
  out[i] = (float8)(clamp(x, 1.25f, 1.75f),
                    min(sqrt(x), 1.2f),
                    smoothstep(1.0f, 2.0f, x),
                    half_sin(x * 100.0f),
                    fast_normalize((float2)(x, 3.0f)),
                    native_powr(x, 1.5f),
                    pow(x + 1.0f, 0.75f));
  whole[i] = (int)(x * 1024.0f);
}
