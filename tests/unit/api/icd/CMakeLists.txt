# These tests reach the driver as a program does: through the system's ICD loader.
find_library(TWIN_OpenCL_LIBRARY NAMES OpenCL libOpenCL.so.1)
if(TWIN_OpenCL_LIBRARY)
    twin_suite(icd twin_core twin_dep::opencl_headers ${TWIN_OpenCL_LIBRARY})
    add_dependencies(test_icd cltwin_icd)
endif()
