# What the library and the driver do to the process that hosts them. It does not link OpenMP.
find_library(TWIN_OpenCL_LIBRARY NAMES OpenCL libOpenCL.so.1)
if(TWIN_OpenCL_LIBRARY)
    twin_suite(host cltwin::cltwin twin_core twin_dep::opencl_headers ${TWIN_OpenCL_LIBRARY} ${CMAKE_DL_LIBS})
    cltwin_embed(test_host NAME triple SOURCES triple.cl)
    target_compile_definitions(test_host PRIVATE TWIN_OPENMP_LIBRARY="${TWIN_OPENMP_LIBRARY}")
    add_dependencies(test_host cltwin_icd cltwin_layer)
endif()
