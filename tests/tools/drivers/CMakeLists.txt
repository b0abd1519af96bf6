# Tests see PoCL alone, unless they choose another driver. only_pocl.c sees to that in a suite, and
# a script that CTest runs first does for every other test.
set(vendors ${CMAKE_CURRENT_BINARY_DIR}/vendors/)
file(GENERATE OUTPUT ${vendors}pocl.icd CONTENT "libpocl.so.2\n")

add_library(twin_only_pocl OBJECT only_pocl.c)
target_link_libraries(twin_only_pocl PRIVATE twin_flags)
target_compile_definitions(twin_only_pocl PRIVATE TWIN_TEST_VENDORS="${vendors}")

set(script ${CMAKE_CURRENT_BINARY_DIR}/only_pocl.cmake)
file(GENERATE OUTPUT ${script} CONTENT "set(ENV{OCL_ICD_VENDORS} [[${vendors}]])
unset(ENV{OCL_ICD_FILENAMES})
unset(ENV{OPENCL_LAYERS})
")
set_property(DIRECTORY ${PROJECT_SOURCE_DIR} APPEND PROPERTY TEST_INCLUDE_FILES ${script})
