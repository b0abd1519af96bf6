twin_layer(twin_core twin_dep::xxhash twin_dep::jansson twin_dep::opencl_headers Threads::Threads ${CMAKE_DL_LIBS} m)
