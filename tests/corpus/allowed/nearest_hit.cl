// Rays against spheres: branches on inexact values, and a search for the nearest.
kernel void nearest_hit(global float *depth, global int *which, global const float4 *spheres) {
  int i = get_global_id(0), best = -1;
  float3 ray = normalize((float3)((i % 32 - 15.5f) / 16.0f, (i / 32 - 15.5f) / 16.0f, 1.0f));
  float nearest = INFINITY;
  for (int s = 0; s < 8; s++) {
    float3 centre = spheres[s].xyz + (float3)(0.0f, 0.0f, 3.0f);
    float b = dot(ray, centre), d = b * b - dot(centre, centre) + 0.6f;
    if (d < 0.0f) continue;
    float t = b - sqrt(d);
    if (t < nearest) {
      nearest = t;
      best = s;
    }
  }
  depth[i] = nearest;
  which[i] = best;
}
