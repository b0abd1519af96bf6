// passes: tidy split_addresses
// Each access gets its own address, with the constant apart, and none crosses the barrier.
kernel void k(global int *out, int i) {
  int x = out[i + 2];
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[i + 2] = x;
}
