// The native_ and half_ functions.
kernel void fast_functions(global float4 *native, global float4 *rough, global const float *in) {
  size_t i = get_global_id(0);
  float x = in[i];
  native[i] = (float4)(native_sin(x) + native_cos(x), native_exp(-x) * native_log(x + 1.0f),
                       native_divide(native_sqrt(x), x + 2.0f), native_powr(x, 1.5f));
  rough[i] = (float4)(half_sin(x), half_exp(x) - half_log2(x), half_rsqrt(x), half_recip(x));
}
