twin_layer(twin_opencl twin_core twin_dep::opencl_headers)
