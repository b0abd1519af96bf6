// A softmax of each row, under -cl-fast-relaxed-math.
kernel void relaxed_softmax(global float *out, global const float *in, int n) {
  int row = get_global_id(0) * n;
  float top = in[row], total = 0.0f;
  for (int k = 1; k < n; k++) top = fmax(top, in[row + k]);
  for (int k = 0; k < n; k++) total += exp(in[row + k] - top);
  for (int k = 0; k < n; k++) out[row + k] = exp(in[row + k] - top) / total;
}
