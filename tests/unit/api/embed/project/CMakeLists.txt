# An application in C++ alone, whose flags would ruin a twin, with the kernels in a library of its
# own. tests/unit/api/embed/project.c builds a copy against the cltwin that is being tested.
cmake_minimum_required(VERSION 3.20)
project(application LANGUAGES CXX)

add_executable(cltwin::cli IMPORTED)
set_target_properties(cltwin::cli PROPERTIES IMPORTED_LOCATION "${PROGRAM}")
include("${ROOT}/api/cmake/CltwinEmbed.cmake")

set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_compile_options(-O2 -ffast-math -funsigned-char -Wall -Wextra -Wpedantic -Werror)
add_link_options(-ffast-math)
include_directories("${ROOT}/api/include" "${ROOT}/core/include")

add_library(kernels STATIC run.cpp)
target_link_libraries(kernels "${LIBRARY}")
cltwin_embed(kernels NAME fragile SOURCES fragile.cl DEFINES "SCALE=${SCALE}")

file(CONFIGURE OUTPUT main.cpp CONTENT "int run();\nint main() { return run(); }\n")
add_executable(application "${CMAKE_CURRENT_BINARY_DIR}/main.cpp")
target_link_libraries(application PRIVATE kernels)
