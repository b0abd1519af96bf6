// Cancellation: the smaller root of a quadratic, and a finite difference.
kernel void cancel(global float *root, global float *slope, global const float *b,
                   global const float *c) {
  size_t i = get_global_id(0);
  root[i] = (sqrt(b[i] * b[i] - 4.0f * c[i]) - b[i]) / 2.0f;
  slope[i] = (exp(c[i] + 0.001f) - exp(c[i])) / 0.001f;
}
