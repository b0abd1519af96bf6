// Compensated summation, whose correction is all rounding error.
kernel void kahan(global float *out, global const float *in, int n) {
  int i = get_global_id(0);
  float sum = 0.0f, lost = 0.0f;
  for (int k = 0; k < n; k++) {
    float term = in[i * n + k] / 3.0f - lost;
    float next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  out[i] = sum;
}
