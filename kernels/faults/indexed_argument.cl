// A loop indexes the arrays of a struct that is passed by value.
typedef struct { uchar rank; long offset; int sizes[4]; int strides[4]; } Shape;

kernel void indexed_argument(global int *out, global const int *array, Shape view) {
  uint rest = get_global_id(0);
  long at = view.offset;
  for (int d = 0; d < view.rank; d++) {
    at += (long)(rest % view.sizes[d]) * view.strides[d];
    rest /= view.sizes[d];
  }
  out[get_global_id(0)] = array[at];
}
