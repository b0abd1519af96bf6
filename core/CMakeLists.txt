twin_layer(twin_core twin_dep::xxhash twin_dep::jansson Threads::Threads ${CMAKE_DL_LIBS} m)
