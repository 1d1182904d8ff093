# A private copy of the distribution's jemalloc, as one object file in g1gc_base. Its three entry
# points and the libc functions that base/jemalloc_host.cc replaces get a prefix, every other symbol
# becomes local, and its constructor goes, so programs neither see it nor pay for it.
find_library(JEMALLOC_ARCHIVE libjemalloc_pic.a REQUIRED)

set(host ${PROJECT_SOURCE_DIR}/base/jemalloc_host.cc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${host})
set(pattern "^[A-Za-z *]*(REPLACEMENT\\(|UNREACHED\\(|RETURNS\\([-0-9]+, )([A-Za-z_]+)\\).*")
file(STRINGS ${host} replaced REGEX "${pattern}")
list(TRANSFORM replaced REPLACE "${pattern}" "\\2")
list(REMOVE_ITEM replaced name)  # the macros' own parameter

set(entries mallocx rallocx dallocx)
list(TRANSFORM entries PREPEND --undefined= OUTPUT_VARIABLE wanted)
list(TRANSFORM entries PREPEND --keep-global-symbol=g1gc_jemalloc_ OUTPUT_VARIABLE edits)
foreach(name IN LISTS entries replaced)
  list(APPEND edits --redefine-sym=${name}=g1gc_jemalloc_${name})
endforeach()

add_custom_command(OUTPUT jemalloc.o
  COMMAND ld -r ${wanted} ${JEMALLOC_ARCHIVE} -o jemalloc_whole.o
  COMMAND objcopy ${edits} --remove-section=.init_array --remove-section=.gnu.lto_*
    jemalloc_whole.o jemalloc.o
  DEPENDS ${JEMALLOC_ARCHIVE} ${host}
  BYPRODUCTS jemalloc_whole.o
  VERBATIM)
target_sources(g1gc_base PRIVATE ${PROJECT_BINARY_DIR}/jemalloc.o)
