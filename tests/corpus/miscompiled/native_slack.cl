// A running softmax, over which the slack of native_exp adds up.
kernel void k(global float4 *o, global const float4 *q, global const float4 *key, global const float4 *val, int n) {
  int i = get_global_id(0); float m = -INFINITY, z = 0; float4 acc = 0;
  for (int j = 0; j < n; j++) {
    float s = 0.5f * dot(q[i], key[j]), top = fmax(m, s), keep = native_exp(m - top), p = native_exp(s - top);
    z = z * keep + p; acc = acc * keep + p * val[j]; m = top;
  }
  o[i] = acc / z;
}
