kernel void crc(global const uchar *data, constant uint *table, global uint *out, uint len)
{
    size_t i = get_global_id(0);
    uint c = ~0u;
    global const uchar *p = data + i * len;
    for (uint j = 0; j < len; j++)
        c = table[(c ^ p[j]) & 255] ^ (c >> 8);
    out[i] = ~c;
}