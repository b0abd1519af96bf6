# The examples are built and run with the tests.
if(NOT CLTWIN_TESTS)
    return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_executable(example_first first.c)
target_link_libraries(example_first PRIVATE cltwin::cltwin twin_flags)

add_executable(example_guarded guarded.c)
target_link_libraries(example_guarded PRIVATE cltwin::OpenCL twin_flags)

add_library(example_pipeline_stages STATIC
    pipeline/pipeline.c pipeline/picture.c pipeline/reference.c)
target_link_libraries(example_pipeline_stages PUBLIC cltwin::cltwin twin_flags m)
target_compile_definitions(example_pipeline_stages PUBLIC
    PIPELINE_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/pipeline/pipeline.cl")
add_executable(example_pipeline pipeline/main.c)
target_link_libraries(example_pipeline PRIVATE example_pipeline_stages)
cltwin_embed(example_pipeline NAME pipeline_kernels SOURCES pipeline/pipeline.cl)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    add_executable(example_hand_written hand_written.cpp)
    target_link_libraries(example_hand_written PRIVATE cltwin::static twin_flags OpenMP::OpenMP_CXX)
endif()
