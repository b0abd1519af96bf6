// Inexact floats stored as halves. An aligned 3-vector has a fourth place, which a device may write.
kernel void to_half(global half *flat, global half *triples, global const float *in) {
  size_t i = get_global_id(0);
  float x = tanh(in[i]);
  vstore_half(x, i, flat);
  vstorea_half3_rtz((float3)(x, x * 0.3f, x + 2.0f), i, triples);
}
