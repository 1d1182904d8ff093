find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(g1gc ${sources})
set_target_properties(g1gc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(g1gc PRIVATE
  g1gc_base CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json ${DW_LIBRARY} ${ELF_LIBRARY})
# The template libraries take three times as long to compile with more, and gain little.
target_compile_options(g1gc PRIVATE -O1 -g1)

file(RELATIVE_PATH library_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(g1gc PRIVATE
  G1GC_VERSION="${PROJECT_VERSION}" G1GC_LIBRARY_FROM_PROGRAM="${library_from_program}")

# The report's page, with its style and scripts, becomes one string in the program.
foreach(part page.css plot.js timeline.js regions.js page.js page.html)
  file(READ report/${part} text)
  string(MAKE_C_IDENTIFIER ${part} name)
  string(CONFIGURE "${text}" ${name} @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/${part})
endforeach()
configure_file(report/page.h.in report_page.h @ONLY)
target_include_directories(g1gc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
