kernel void binomial(global const float4 *s, global float4 *out, local float4 *a, local float4 *b,
                     int steps)
{
    int l = get_local_id(0);
    a[l] = fmax(s[get_group_id(0)] * exp(0.01f * (2.0f * l - steps)) - 10, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = steps; j > 0; j -= 2) {
        if (l < j)
            b[l] = 0.49f * a[l] + 0.5f * a[l + 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < j - 1)
            a[l] = 0.49f * b[l] + 0.5f * b[l + 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0)
        out[get_group_id(0)] = a[0];
}