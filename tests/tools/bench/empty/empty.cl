kernel void empty(int unused) {}
