// passes: tidy strip_annotations
// The division loses its limit of error.
kernel void k(global float *out, float a, float b) { *out = a / b; }
