#!/usr/bin/env bash
# usage: scripts/sanitize.sh [CTEST_ARGUMENT...]
#
# Builds the layers with Clang, assertions and sanitizers, and runs their unit tests and fuzzers.
. "$(dirname "$0")/common.inc"
offer_help "$@"

install_build_packages
install_packages clang libclang-rt-dev
CC=clang CXX=clang++ cmake -S "$root" -B "$build-sanitize" -DCMAKE_BUILD_TYPE=Debug \
  -DG1GC_CHECKED=ON -DG1GC_SANITIZE=address,undefined >/dev/null
cmake --build "$build-sanitize"
# The tests handle faults themselves. Those that gather roots would meet the sanitizer's shadow
# memory, and stacks that it has rearranged.
ASAN_OPTIONS=handle_segv=0:handle_sigbus=0 \
  ctest --test-dir "$build-sanitize" --exclude-regex '^unit\..*Roots' "$@"
