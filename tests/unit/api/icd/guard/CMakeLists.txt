# These tests link cltwin::OpenCL, and no ICD loader.
add_library(sharing_driver MODULE sharing/driver.c)
target_link_libraries(sharing_driver PRIVATE twin_flags twin_dep::opencl_headers ${CMAKE_DL_LIBS})

if(TARGET test_icd)
    twin_suite(guard cltwin::OpenCL twin_core ${CMAKE_DL_LIBS})
    target_sources(test_guard PRIVATE ../fixture.c ../../runtime/sanitizers.c)
    add_dependencies(test_guard altering_layer sabotaging_layer sharing_driver)
    target_compile_definitions(test_guard PRIVATE
        TWIN_ALTERING_LAYER="$<TARGET_FILE:altering_layer>"
        TWIN_SABOTAGING_LAYER="$<TARGET_FILE:sabotaging_layer>"
        TWIN_SHARING_DRIVER="$<TARGET_FILE:sharing_driver>")
endif()
