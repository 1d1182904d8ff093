cmake_minimum_required(VERSION 3.22)
project(g1gc VERSION 0.1.0 LANGUAGES C CXX)

option(G1GC_CHECKED "Add assertions" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -g)
add_compile_definitions($<$<BOOL:${G1GC_CHECKED}>:G1GC_CHECKED>)
include_directories(${PROJECT_SOURCE_DIR})

# A layer is every source file in its folder, built without the C++ runtime.
function(g1gc_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cc)
  add_library(g1gc_${name} OBJECT ${sources})
  target_compile_options(g1gc_${name} PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics
    -fvisibility=hidden -fvisibility-inlines-hidden -fno-plt -fasynchronous-unwind-tables
    -U_FORTIFY_SOURCE)
endfunction()

g1gc_layer(base)
