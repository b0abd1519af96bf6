// Each component has its own sine, however large the angles beside it are.
kernel void huge_neighbour(global float4 *out, global const float4 *in)
{
    size_t me = get_global_id(0);
    out[me] = sin(in[me]);
}
