// A biquad filter: stable, though its intervals blow up.
kernel void k(global float *out, global const float *in, int n) {
  int c = get_global_id(0); float x1 = 0, x2 = 0, y1 = 0, y2 = 0;
  for (int t = 0; t < n; t++) {
    float x = in[c * n + t];
    float y = 0.0201f * x + 0.0402f * x1 + 0.0201f * x2 + 1.561f * y1 - 0.6414f * y2;
    x2 = x1; x1 = x; y2 = y1; y1 = y; out[c * n + t] = y;
  }
}
