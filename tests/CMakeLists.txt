find_package(GTest REQUIRED)
include(GoogleTest)

# unit/LAYER/*_test.cc make one binary, with that layer and those beneath. They run on glibc's
# malloc, each test in a process of its own.
foreach(layer IN LISTS G1GC_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${layer}/*.cc)
  if(NOT sources)
    continue()
  endif()
  add_executable(${layer}_test ${sources})
  # The layers have no RTTI, which the vptr check needs.
  target_compile_options(${layer}_test PRIVATE -O1 -g1 -fno-sanitize=vptr)
  target_link_libraries(${layer}_test PRIVATE g1gc_${layer} GTest::gmock GTest::gtest_main)
  target_link_options(${layer}_test PRIVATE LINKER:--gc-sections)
  gtest_discover_tests(${layer}_test TEST_PREFIX unit.${layer}. DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 120)
endforeach()

if(G1GC_SANITIZE)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_subdirectory(fuzz)
  endif()
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/cases.cmake)
g1gc_add_cases(hazards)
g1gc_add_cases(hazards/reclaim)
g1gc_add_cases(programs)

# A sample of the cases runs in every other configuration too. scripts/matrix.sh runs them all.
file(STRINGS configurations.txt configurations)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS configurations.txt)
foreach(variables IN LISTS configurations)
  foreach(name barrier_shuffle barrier_staggered_ages process_fork syscall_reads_into_old
      thread_storm)
    g1gc_run_case(hazards.${name} "${variables}")
  endforeach()
endforeach()

file(GLOB_RECURSE workloads CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} workloads/*.sh)
foreach(workload IN LISTS workloads)
  string(REGEX REPLACE "\\.sh$" "" name ${workload})
  string(REPLACE / . name ${name})
  add_test(NAME ${name} COMMAND ./check_workload.sh ./${workload} $<TARGET_FILE:libg1gc>
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

add_executable(soak_server)
g1gc_build_case(soak_server ${CMAKE_CURRENT_SOURCE_DIR}/soak_server.c)

find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME cli.${name}
    COMMAND ${PYTEST} -q -p no:cacheprovider ${script} --build-dir=${PROJECT_BINARY_DIR})
  set_tests_properties(cli.${name} PROPERTIES TIMEOUT 300)
endforeach()
