// passes: promote remove_dead_code simplify
// An index that is extended to 64 bits becomes an offset of 32.
kernel void k(global int *out, int i) { out[i + 2] = 1; }
