twin_layer(twin_core twin_dep::xxhash twin_dep::jansson twin_dep::opencl_headers Threads::Threads ${CMAKE_DL_LIBS} m)
twin_embed(twin_core twin_profile_files profiles/*.json)
