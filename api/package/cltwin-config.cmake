# find_package(cltwin) gives the targets cltwin::cltwin, cltwin::static, cltwin::OpenCL and
# cltwin::cli, and the functions cltwin_embed() and cltwin_add_tests().
include("${CMAKE_CURRENT_LIST_DIR}/cltwin-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CltwinEmbed.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CltwinTests.cmake")

set_property(TARGET cltwin::cltwin cltwin::static PROPERTY INTERFACE_COMPILE_DEFINITIONS
    [[TWIN_WORKER_HINT="$<TARGET_FILE:cltwin::worker>"]])

# An application needs OpenCL's headers, and no loader.
find_path(CLTWIN_OPENCL_INCLUDE_DIR CL/cl.h)
if(CLTWIN_OPENCL_INCLUDE_DIR)
    set_property(TARGET cltwin::OpenCL APPEND PROPERTY
        INTERFACE_INCLUDE_DIRECTORIES "${CLTWIN_OPENCL_INCLUDE_DIR}")
endif()
