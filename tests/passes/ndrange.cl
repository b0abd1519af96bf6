// passes: inline tidy ndrange
// In groups of 8 by 2, the size is one of three constants, and the id is 32 bits wide.
kernel void k(global ulong *out) { *out = get_local_size(1) + get_local_id(0); }
