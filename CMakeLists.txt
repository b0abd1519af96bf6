cmake_minimum_required(VERSION 3.20)
project(cltwin VERSION 0.1.0 LANGUAGES C DESCRIPTION "An OpenMP twin for every OpenCL kernel")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" TWIN_TOP_LEVEL)
option(CLTWIN_TESTS "Build the tests, where Criterion is installed" ${TWIN_TOP_LEVEL})
option(CLTWIN_WERROR "Treat warnings as errors" OFF)
set(CLTWIN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(TWIN_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/layer.cmake)

add_subdirectory(core)
add_subdirectory(emu)
add_subdirectory(opencl)
add_subdirectory(diffcheck)
add_subdirectory(api)

if(CLTWIN_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
