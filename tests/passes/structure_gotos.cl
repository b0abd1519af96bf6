// passes: structure_gotos
// The backward jump becomes a loop.
kernel void k(volatile global int *p) {
again:
  if (*p) goto again;
  *p = 1;
}
