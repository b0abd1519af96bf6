# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cltwin)

set_target_properties(cltwin_shared PROPERTIES EXPORT_NAME cltwin)
set_target_properties(cltwin_static PROPERTIES EXPORT_NAME static)
set_target_properties(cltwin_cli PROPERTIES EXPORT_NAME cli)
set_target_properties(cltwin_worker PROPERTIES EXPORT_NAME worker)
set_target_properties(cltwin_opencl PROPERTIES EXPORT_NAME OpenCL)
set_target_properties(cltwin_guard PROPERTIES EXPORT_NAME guard)
install(TARGETS cltwin_shared cltwin_static cltwin_cli cltwin_opencl cltwin_guard EXPORT cltwin
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS cltwin_worker EXPORT cltwin DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/cltwin)
install(TARGETS cltwin_checker DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/cltwin)
foreach(module IN ITEMS cltwin_icd cltwin_layer)
    if(TARGET ${module})
        install(TARGETS ${module} DESTINATION ${CMAKE_INSTALL_LIBDIR}/cltwin)
    endif()
endforeach()
install(DIRECTORY ../include/ ${PROJECT_SOURCE_DIR}/core/include/ TYPE INCLUDE)

install(EXPORT cltwin FILE cltwin-targets.cmake NAMESPACE cltwin:: DESTINATION ${package_folder})
write_basic_package_version_file(cltwin-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cltwin-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/cltwin-config-version.cmake
    DESTINATION ${package_folder})
install(DIRECTORY ../cmake/ DESTINATION ${package_folder})

# The paths in the .pc file are relative, so that the tree may be installed under any prefix.
foreach(kind IN ITEMS lib include libexec)
    string(TOUPPER ${kind} name)
    file(RELATIVE_PATH prefix_to_${kind} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${name}DIR})
endforeach()
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
set(private_flags ${TWIN_SYSTEM_LIBRARIES})
list(TRANSFORM private_flags REPLACE "^([^/-].*)$" "-l\\1")
list(TRANSFORM private_flags REPLACE "^(/.*)/lib([^/]+)\\.(so|a)$" "-L\\1 -l\\2")
list(JOIN private_flags " " private_flags)
configure_file(cltwin.pc.in cltwin.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cltwin.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(icd_library ${CMAKE_SHARED_MODULE_PREFIX}cltwin-icd${CMAKE_SHARED_MODULE_SUFFIX})
set(guard_library ${CMAKE_SHARED_LIBRARY_PREFIX}cltwin-guard${CMAKE_SHARED_LIBRARY_SUFFIX})
configure_file(icd.cmake.in icd.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/icd.cmake)

if(CLTWIN_HOST_PROGRAM OR NOT CMAKE_CROSSCOMPILING)
    _cltwin_embed_find_program(program)
    add_custom_command(OUTPUT cltwin.1 COMMAND ${program} manual -o cltwin.1 DEPENDS ${program} VERBATIM)
    add_custom_target(cltwin_manual ALL DEPENDS cltwin.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cltwin.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES completion.bash RENAME cltwin
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(DIRECTORY ../examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/api USE_SOURCE_PERMISSIONS
    PATTERN examples/CMakeLists.txt EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)

if(TWIN_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The cltwin maintainers")
    set(CPACK_PACKAGE_DESCRIPTION
        "Runs OpenCL kernels as OpenMP C and on OpenCL devices, compares the results,\nand falls back where a device is missing or wrong.")
    set(CPACK_STRIP_FILES ON)
    # With DESTDIR, the .icd gets the path that the driver will have.
    set(CPACK_SET_DESTDIR ON)
    set(CPACK_INSTALL_PREFIX /usr)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION devel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS ${TWIN_OPENMP_PACKAGE})
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
        "gcc, libc6-dev, libjansson-dev, libsleef-dev, libxxhash-dev, ocl-icd-libopencl1")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS pocl-opencl-icd)
    include(CPack)
endif()
