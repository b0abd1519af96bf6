// A private array of vectors, of more than 32 bytes, whose initialiser is mostly zeros.
kernel void sparse_matrix(global float4 *out)
{
    const float4 rows[3] = {{1, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 3, 0}};
    size_t me = get_global_id(0);
    out[me] = rows[me];
}
