# The examples are built and run with the tests: one on the shared library, one on the static.
if(NOT CLTWIN_TESTS)
    return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_executable(example_first first.c)
target_link_libraries(example_first PRIVATE cltwin::cltwin twin_flags)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    add_executable(example_hand_written hand_written.cpp)
    target_link_libraries(example_hand_written PRIVATE cltwin::static twin_flags OpenMP::OpenMP_CXX)
endif()
