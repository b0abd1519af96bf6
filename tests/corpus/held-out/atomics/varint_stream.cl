// Serialises integers as varints into a shared byte stream, recording where each begins.
__kernel void varint_stream(__global const uint *values, __global uchar *stream, __global uint *offsets, __global uint *cursor)
{
    size_t i = get_global_id(0);
    uint v = values[i];
    uint bytes = (32 - clz(v | 1) + 6) / 7;
    uint at = atomic_add(cursor, bytes);
    offsets[i] = at;
    for (uint k = 0; k < bytes; k++) {
        uchar more = k + 1 < bytes ? 0x80 : 0;
        stream[at + k] = (v & 0x7f) | more;
        v >>= 7;
    }
}
