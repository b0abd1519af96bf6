// Appends the chosen values in any order.
kernel void append(global float *out, global int *count, global const float *in) {
  float x = in[get_global_id(0)];
  if (x > 0.5f) out[atomic_inc(count)] = sqrt(x) + 1.0f;
}
