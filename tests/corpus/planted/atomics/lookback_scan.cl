// Computes an inclusive prefix sum in one pass, with decoupled look-back over ticketed tiles.
#define WG 64
#define AGGREGATE 0x40000000u
#define PREFIX 0x80000000u
#define VALUE(w) ((w) & 0x3fffffffu)
kernel void lookback_scan(global uint *out, global const uint *in, volatile global uint *status, volatile global uint *ticket) {
    local uint sums[WG];
    local uint tile, before;
    uint lid = get_local_id(0);
    if (lid == 0)
        tile = atomic_inc(ticket);
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[lid] = in[tile * WG + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint d = 1; d < WG; d <<= 1) {
        uint add = lid >= d ? sums[lid - d] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[lid] += add;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0) {
        uint total = sums[WG - 1];
        atomic_xchg(&status[tile], AGGREGATE | total);
        uint carry = 0;
        int look = (int)tile - 1;
        while (look >= 0) {
            uint word = atomic_or(&status[look], 0u);
            if (word == 0)
                continue;
            carry += VALUE(word);
            if (word & PREFIX)
                break;
            look--;
        }
        atomic_xchg(&status[tile], PREFIX | (carry + total));
        before = carry;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[tile * WG + lid] = before + sums[lid];
}
