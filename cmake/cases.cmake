# A case is a whole program, NAME.c or NAME.cc, that runs under the preload and passes by exiting
# with 0, or is skipped by exiting with 77. NAME.plugin.c becomes NAME.plugin.so beside its binary.
# Comments at the start of a line say how to build and run it:
#
#   // cflags: -O0 -fexceptions              flags for the compiler and the linker
#   // env: G1GC_STRESS=4m G1GC_VERIFY=on    one test per such line; with none, one by default
#   // output: REGEX                         pass by printing this, whatever the exit status

function(g1gc_read_directive source name result)
  file(STRINGS ${source} lines REGEX "^// ${name}:")
  list(TRANSFORM lines REPLACE "^// ${name}: ?" " ")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

function(g1gc_build_case target source)
  g1gc_read_directive(${source} cflags flags)
  separate_arguments(flags UNIX_COMMAND "${flags}")
  set(libraries ${flags})
  list(FILTER libraries INCLUDE REGEX "^-(l|Wl,|rdynamic|no-pie)")
  list(REMOVE_ITEM flags ${libraries} "")
  target_sources(${target} PRIVATE ${source})
  target_compile_options(${target} PRIVATE -O2 -D_GNU_SOURCE -UNDEBUG -pthread ${flags})
  target_link_libraries(${target} PRIVATE -pthread ${flags} ${libraries})
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/tests/hazards ${PROJECT_SOURCE_DIR}/preload)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
endfunction()

# Runs the case `target` with the blank-separated `variables`.
function(g1gc_run_case target variables)
  separate_arguments(variables UNIX_COMMAND "${variables}")
  string(JOIN ":" test ${target} ${variables})
  add_test(NAME ${test} COMMAND env HAZARD_MUST_RECLAIM=1 ${variables}
    LD_PRELOAD=$<TARGET_FILE:libg1gc> $<TARGET_FILE:${target}>)
  # The loader only warns about a preload that it cannot use.
  set_tests_properties(${test} PROPERTIES
    TIMEOUT 120 SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION "cannot be preloaded")
  get_target_property(source ${target} SOURCES)
  g1gc_read_directive(${source} output expected)
  if(expected)
    string(STRIP "${expected}" expected)
    set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
  endif()
endfunction()

# Every case in `folder` becomes the target and test GROUP.NAME, where GROUP is the folder's name.
# The target GROUP builds them all.
function(g1gc_add_cases folder)
  cmake_path(GET folder FILENAME group)
  add_custom_target(${group})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "\\.plugin\\.c$")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    set(target ${group}.${name})
    add_executable(${target})
    g1gc_build_case(${target} ${source})
    set_target_properties(${target} PROPERTIES
      OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder})
    add_dependencies(${group} ${target})

    cmake_path(REPLACE_EXTENSION source .plugin.c OUTPUT_VARIABLE plugin)
    if(EXISTS ${plugin})
      add_library(${target}.plugin MODULE)
      g1gc_build_case(${target}.plugin ${plugin})
      set_target_properties(${target}.plugin PROPERTIES
        PREFIX "" OUTPUT_NAME ${name}.plugin LIBRARY_OUTPUT_DIRECTORY ${folder})
      add_dependencies(${target} ${target}.plugin)
    endif()

    g1gc_read_directive(${source} env environments)
    if(NOT environments)
      set(environments " ")
    endif()
    foreach(variables IN LISTS environments)
      g1gc_run_case(${target} "${variables}")
    endforeach()
  endforeach()
endfunction()
