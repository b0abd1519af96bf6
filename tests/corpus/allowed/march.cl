// Marches rays towards a surface, until a step is small.
kernel void march(global float *depth, global const float2 *slope) {
  size_t i = get_global_id(0);
  float3 ray = normalize((float3)(slope[i], 1.0f));
  float t = 0.0f;
  for (int k = 0; k < 24; k++) {
    float gap = length(ray * t - (float3)(0.0f, 0.0f, 3.0f)) - 1.0f;
    if (gap < 0.01f) {
      depth[i] = t;
      return;
    }
    t += gap;
    if (t > 9.0f) return;
  }
}
