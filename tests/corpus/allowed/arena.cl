// 3-vectors and padded structs in an arena of bytes.
typedef struct { uchar kind; float3 at; short age; float mass; } Body;

kernel void arena(global char *bytes, global const float4 *in) {
  size_t i = get_global_id(0);
  global float3 *normals = (global float3 *)bytes;
  global Body *bodies = (global Body *)(bytes + 16 * get_global_size(0));
  normals[i] = normalize(in[i].xyz);
  Body body = {1, in[i].zyx * 0.7f, i, cos(in[i].w)};
  bodies[i] = body;
}
