twin_layer(twin_core twin_dep::xxhash twin_dep::jansson twin_dep::opencl_headers Threads::Threads ${CMAKE_DL_LIBS} m)
set_source_files_properties(os/parallel.c PROPERTIES
    COMPILE_DEFINITIONS TWIN_OPENMP_LIBRARY="${TWIN_OPENMP_LIBRARY}")
twin_embed(twin_core twin_profile_files profiles/*.json)
