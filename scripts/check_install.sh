#!/usr/bin/env bash
# usage: scripts/check_install.sh
#
# Builds a clone of the last commit with Clang, installs it under a prefix and as a .deb, deletes
# the clone, and checks that each installation collects a leak. It removes the package afterwards.
. "$(dirname "$0")/common.inc"
offer_help "$@"

[[ $(dpkg-query -Wf '${db:Status-Status}' libg1gc 2>/dev/null) != installed ]] ||
  die "libg1gc is installed already, and this check would remove it"
install_build_packages
install_packages git clang dpkg-dev file time
work=$(mktemp -d)
trap 'as_root dpkg --purge libg1gc &>/dev/null; rm -rf "$work"' EXIT
cd "$work"

git clone -q "file://$root" clone
CC=clang CXX=clang++ cmake -S clone -B clone/build -DBUILD_TESTING=OFF >/dev/null
cmake --build clone/build --target package
cmake --install clone/build --prefix "$work/prefix" >/dev/null
cp clone/build/libg1gc_*.deb clone/examples/leaky.c .
rm -rf clone

# expect_collected COMMAND...: it leaks 512 MiB.
expect_collected() {
  echo "$*"
  /usr/bin/time -f %M -o peak_kib "$@" >/dev/null
  (($(<peak_kib) < 128 * 1024)) || die "the leak was not collected: $(<peak_kib) KiB"
}

cc -O2 leaky.c -o leaky
expect_collected prefix/bin/g1gc run -- ./leaky

read -ra flags < <(PKG_CONFIG_PATH=$(dirname prefix/lib*/pkgconfig/g1gc.pc) \
  pkg-config --cflags --libs g1gc)
cc -O2 -include g1gc.h leaky.c -o linked "${flags[@]}"
expect_collected env LD_LIBRARY_PATH="$(dirname prefix/lib*/libg1gc.so)" ./linked

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(user C)
find_package(g1gc REQUIRED)
add_executable(leaky leaky.c)
target_compile_options(leaky PRIVATE -include g1gc.h)
target_link_libraries(leaky PRIVATE g1gc::g1gc)
END
cmake -B user -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build user >/dev/null
expect_collected user/leaky
rm -rf prefix

as_root dpkg --install libg1gc_*.deb
/sbin/ldconfig -p | grep -F libg1gc.so || die "the package did not run ldconfig"
expect_collected g1gc run -- ./leaky
expect_collected env LD_PRELOAD=libg1gc.so ./leaky
