// passes: inline
// The callee's body replaces the call, and its result goes through a variable.
int twice(int x) { return x + x; }
kernel void k(global int *out, int n) { *out = twice(n); }
