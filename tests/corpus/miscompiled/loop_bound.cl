// A Kahan sum, whose intervals blow up.
kernel void k(global float *out, global const float *a, global const float *b, int n) {
  int i = get_global_id(0); float s = 0, c = 0;
  for (int j = 0; j < n; j++) { float y = a[i * n + j] * b[j] - c; float t = s + y; c = (t - s) - y; s = t; }
  out[i] = s;
}
