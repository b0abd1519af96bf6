// Sums and products that -cl-fast-relaxed-math lets a compiler regroup, factor and cancel.
kernel void relaxed_algebra(global float4 *out, global const float *a, global const float *b,
                            int n) {
  int i = get_global_id(0);
  float x = a[i], y = b[i], sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[(i + k) & 1023] * b[k];
  out[i] = (float4)(sum, (x + 4096.0f) - 4096.0f, x * y + x * 3.0f - x / 7.0f,
                    (x - y) + 1000.0f * y - 999.0f * y);
}
