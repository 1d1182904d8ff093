#!/usr/bin/env bash
# usage: scripts/cpython.sh [MODULE...]
#
# Runs modules of CPython's regression tests under G1GC_STRESS (4m unless it is set), and fails if
# a test fails that passes under glibc. Example: scripts/cpython.sh test_signal
. "$(dirname "$0")/common.inc"
offer_help "$@"

(($# > 0)) || set -- test_{threading,signal,subprocess,os,socket,select,mmap,ctypes,io,asyncio}
install_packages python3 iproute2
install_packages "lib$(basename "$(realpath /usr/bin/python3)")-testsuite"
build_targets libg1gc
logs=$build/cpython
mkdir -p "$logs"

# failures_of MODULE NAME [VARIABLE=VALUE...]: lists the failed tests, and then the verdict. They
# get a network of their own, with loopback only. That does not confine vsock, so its tests are left
# out.
failures_of() {
  local log=$logs/$1.$2.log as_user=()
  ((EUID == 0)) || as_user=(--map-root-user)
  unshare "${as_user[@]}" --net sh -c 'ip link set lo up && exec "$@"' - \
    env "${@:3}" /usr/bin/python3 -m test -v --timeout 1800 --ignore '*VSOCK*' "$1" \
    >"$log" 2>&1 </dev/null || true
  grep -aE '^(FAIL|ERROR): test' "$log" | sort -u || true
  grep -aE '^(Tests result|Result): ' "$log" || echo "It did not finish."
}

status=0
for module; do
  expected=$(failures_of "$module" glibc)
  [[ $expected != *"did not finish"* ]] || die "$module does not run; see $logs/$module.glibc.log"
  actual=$(failures_of "$module" g1gc G1GC_STRESS="${G1GC_STRESS:-4m}" LD_PRELOAD="$build/libg1gc.so")
  if news=$(grep -avxF -e "$expected" <<<"$actual" | grep -av ': SUCCESS$'); then
    printf '%s: worse than under glibc; see %s\n%s\n' "$module" "$logs/$module.g1gc.log" "$news"
    status=1
  else
    echo "$module: as under glibc"
  fi
done
exit "$status"
