find_library(TWIN_OpenCL_LIBRARY NAMES OpenCL libOpenCL.so.1)
if(NOT TWIN_OpenCL_LIBRARY)
    return()
endif()

# An ordinary OpenCL program, which knows nothing of cltwin.
file(GLOB sources CONFIGURE_DEPENDS app/*.c)
add_executable(layer_app ${sources} ${PROJECT_SOURCE_DIR}/tests/unit/api/runtime/sanitizers.c)
target_link_libraries(layer_app PRIVATE
    twin_flags twin_dep::opencl_headers Threads::Threads m ${TWIN_OpenCL_LIBRARY})

add_library(sabotaging_layer MODULE sabotage/sabotage.c)
target_link_libraries(sabotaging_layer PRIVATE twin_flags twin_dep::opencl_headers)

# Mock loaders, and a program that opens loaders at run time.
add_library(layerless_loader MODULE loaders/mock.c)
add_library(new_loader MODULE loaders/mock.c)
add_executable(loading_host loaders/host.c ${PROJECT_SOURCE_DIR}/tests/unit/api/runtime/sanitizers.c)
target_compile_definitions(layerless_loader PRIVATE MOCK_HAS_LAYERS=0)
target_compile_definitions(new_loader PRIVATE MOCK_HAS_LAYERS=1)
foreach(target IN ITEMS layerless_loader new_loader loading_host)
    target_link_libraries(${target} PRIVATE twin_flags twin_dep::opencl_headers ${CMAKE_DL_LIBS})
endforeach()

twin_suite(layer twin_layer_shared)
target_sources(test_layer PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit/api/cli/fixture.c)
add_dependencies(test_layer cltwin_cli cltwin_guard altering_layer sabotaging_layer layer_app
    layerless_loader new_loader loading_host)
target_compile_definitions(test_layer PRIVATE
    TWIN_PROGRAM="$<TARGET_FILE:cltwin_cli>" TWIN_ALTERING_LAYER="$<TARGET_FILE:altering_layer>"
    TWIN_LAYER="$<TARGET_FILE:cltwin_layer>" TWIN_APP="$<TARGET_FILE:layer_app>"
    TWIN_LOADING_HOST="$<TARGET_FILE:loading_host>" TWIN_SYSTEM_LOADER="${TWIN_OpenCL_LIBRARY}"
    TWIN_NEW_LOADER="$<TARGET_FILE:new_loader>"
    TWIN_LAYERLESS_LOADER="$<TARGET_FILE:layerless_loader>"
    TWIN_SABOTAGING_LAYER="$<TARGET_FILE:sabotaging_layer>")

# The program whose time `scripts/run-programs cost` takes.
add_executable(layer_replay cost/replay.c ${PROJECT_SOURCE_DIR}/tests/tools/bench/subject.c ${PROJECT_SOURCE_DIR}/tests/tools/bench/machine.c)
target_link_libraries(layer_replay PRIVATE twin_diffcheck OpenMP::OpenMP_C)
