find_library(TWIN_OpenCL_LIBRARY NAMES OpenCL libOpenCL.so.1)
if(TWIN_OpenCL_LIBRARY)
    twin_suite(formats twin_runtime twin_dep::opencl_headers ${TWIN_OpenCL_LIBRARY})
    target_sources(test_formats PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit/api/runtime/fixture.c ${PROJECT_SOURCE_DIR}/tests/unit/api/cli/fixture.c ${PROJECT_SOURCE_DIR}/tests/unit/api/icd/fixture.c)
    add_dependencies(test_formats cltwin_cli cltwin_icd altering_layer)
    target_compile_definitions(test_formats PRIVATE
        TWIN_PROGRAM="$<TARGET_FILE:cltwin_cli>" TWIN_ALTERING_LAYER="$<TARGET_FILE:altering_layer>")
endif()
