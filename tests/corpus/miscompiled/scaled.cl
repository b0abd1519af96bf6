// A product is off by one part in 10,000, beside a built-in that may round either way.
kernel void k(global float2 *out, global const float *x) {
  int i = get_global_id(0);
  out[i] = (float2)(x[i] * 2.0f, exp(x[i] * 0.01f));
}
