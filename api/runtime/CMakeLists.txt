# libcltwin, shared and static. Only what cltwin.h marks TWIN_API is exported.
twin_layer(twin_runtime twin_diffcheck twin_opencl)

set(layers twin_runtime twin_diffcheck twin_emu twin_opencl twin_core)
foreach(kind shared static)
    string(TOUPPER ${kind} type)
    add_library(cltwin_${kind} ${type})
    set_target_properties(cltwin_${kind} PROPERTIES
        OUTPUT_NAME cltwin LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    target_include_directories(cltwin_${kind} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api/include>
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>)
    target_compile_definitions(cltwin_${kind} INTERFACE
        $<BUILD_INTERFACE:TWIN_WORKER_HINT="$<TARGET_FILE:cltwin_worker>">)
    add_dependencies(cltwin_${kind} ${layers} cltwin_worker)
endforeach()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_sources(cltwin_shared PRIVATE $<TARGET_OBJECTS:twin_runtime>)
target_link_libraries(cltwin_shared PRIVATE twin_diffcheck twin_opencl)
set_target_properties(cltwin_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
    LINK_DEPENDS ${exports})
# OpenMP's threads outlive a dlclose().
target_link_options(cltwin_shared PRIVATE LINKER:-z,nodelete "LINKER:--version-script=${exports}")

foreach(layer IN LISTS layers)
    target_sources(cltwin_static PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
target_link_libraries(cltwin_static PRIVATE $<BUILD_INTERFACE:twin_flags> ${TWIN_SYSTEM_LIBRARIES})

add_library(cltwin::cltwin ALIAS cltwin_shared)
add_library(cltwin::static ALIAS cltwin_static)
