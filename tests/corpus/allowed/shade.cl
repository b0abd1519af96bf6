// Shading with the geometric and common functions.
kernel void shade(global float4 *out, global const float4 *normal, global const float4 *place) {
  size_t i = get_global_id(0);
  float3 n = normalize(normal[i].xyz), to_light = (float3)(2.0f, 3.0f, 1.5f) - place[i].xyz;
  float lit = fmax(dot(n, normalize(to_light)), 0.0f);
  float3 colour = mix((float3)(0.1f), fabs(cross(n, place[i].xyz)), smoothstep(0.1f, 0.9f, lit));
  out[i] = (float4)(colour, pow(lit, 8.0f) / length(to_light));
}
