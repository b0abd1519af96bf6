kernel void vec4(global const float4 *a, global const float4 *b, global float4 *c)
{
    size_t i = get_global_id(0);
    c[i] = a[i] + 2 * b[i];
}