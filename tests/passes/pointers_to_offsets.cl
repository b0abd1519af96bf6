// passes: tidy pointers_to_offsets
// The loop carries an offset in place of the pointer.
kernel void k(global int *p) {
  while (*p) p++;
}
