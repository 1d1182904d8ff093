# What `cmake --install` and `cpack` deliver.
include(CMakePackageConfigHelpers)
set(docs ${CMAKE_INSTALL_DATAROOTDIR}/doc/libg1gc)

install(TARGETS g1gc)
install(FILES ../preload/g1gc.h TYPE INCLUDE)
install(FILES g1gc.bash RENAME g1gc
  DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions)
install(FILES ../README.md ../CHANGELOG.md ../NOTICE.md ../LICENSE DESTINATION ${docs})
install(FILES ../LICENSE RENAME copyright DESTINATION ${docs})
install(DIRECTORY ../docs DESTINATION ${docs})
foreach(package libhwy libcli11 nlohmann-json3)
  install(FILES /usr/share/doc/${package}-dev/copyright RENAME ${package}
    DESTINATION ${docs}/licenses OPTIONAL)
endforeach()

# g1gc::header is for programs that are preloaded, or not, as their user likes. g1gc::g1gc links
# the collector in, even if the program refers to nothing in it.
add_library(header INTERFACE)
target_link_libraries(libg1gc INTERFACE header)
target_link_options(libg1gc INTERFACE LINKER:--no-as-needed)
set_target_properties(libg1gc PROPERTIES EXPORT_NAME g1gc)
install(TARGETS libg1gc header EXPORT g1gc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT g1gc FILE g1gcConfig.cmake NAMESPACE g1gc::
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/g1gc)
write_basic_package_version_file(g1gcConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/g1gcConfigVersion.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/g1gc)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
  OUTPUT_VARIABLE prefix_from_pkgconfig)
configure_file(g1gc.pc.in g1gc.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/g1gc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The manual page is generated in each build. docs/options.md is kept in the tree: the target
# options_page renews it, and a test fails while it is stale.
add_executable(reference reference.cc)
target_link_libraries(reference PRIVATE g1gc_base)
configure_file(g1gc.1.in g1gc.1.in @ONLY)
add_custom_command(OUTPUT g1gc.1 COMMAND reference g1gc.1.in g1gc.1
  DEPENDS reference ${CMAKE_CURRENT_BINARY_DIR}/g1gc.1.in)
add_custom_target(manual_page ALL DEPENDS g1gc.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/g1gc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
add_custom_target(options_page COMMAND reference options.md options.md
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/docs)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME libg1gc)
set(CPACK_PACKAGE_CONTACT "The libg1gc authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Preload libg1gc.so to reclaim what a program leaks. The g1gc tool measures\nthe collector and lists leaks by allocation stack.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libunwind8)  # Loaded only when profiling.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/triggers)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
