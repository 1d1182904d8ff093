#!/usr/bin/env bash
# usage: scripts/matrix.sh [PART...]
#
# The safety checks that take too long for CI. With no part it runs them all:
#   repeat      every hazard and reclaim case, ten times running
#   each        the cases in each configuration of tests/configurations.txt
#   verified    cases and real programs under every collector, barrier and marking mode, verified
#   user        the cases as an ordinary user
#   workloads   the real programs by default, in each configuration, and under heavy stress
#   build       building this project with the compiler and every tool preloaded, under stress
. "$(dirname "$0")/common.inc"
offer_help "$@"

failures=0
mapfile -t configurations <"$root/tests/configurations.txt"

# run_cases SETTINGS [PREFIX...]
run_cases() {
  local settings=$1
  shift
  echo "== cases: ${settings:-default} $*"
  # shellcheck disable=SC2016,SC2086 # The inner shell expands its script; SETTINGS is many words.
  find "$copy/hazards" -type f -executable ! -name '*.so' -print0 | sort -z |
    xargs -0 -P "$CTEST_PARALLEL_LEVEL" -I CASE bash -c '
      output=$(timeout -s KILL 300 "$@" 2>&1 </dev/null)
      status=$?
      ((status == 0 || status == 77)) ||
        ! echo "FAIL ${*: -1}: status $status: $(tail -n 1 <<<"$output")"
    ' - "$@" env HAZARD_MUST_RECLAIM=1 $settings LD_PRELOAD="$copy/libg1gc.so" CASE ||
    failures=$((failures + 1))
}

# run_workloads SETTINGS
run_workloads() {
  echo "== workloads: ${1:-default}"
  # shellcheck disable=SC2086 # SETTINGS is many words.
  printf '%s\0' "$root"/tests/workloads/{,leaky/}*.sh |
    xargs -0 -P "$CTEST_PARALLEL_LEVEL" -I WORKLOAD \
      "$root/tests/check_workload.sh" WORKLOAD "$copy/libg1gc.so" $1 || failures=$((failures + 1))
}

# The stress makes programs that do not leak collect too.
run_verified() {
  run_cases "$1"
  run_workloads "$1 G1GC_STRESS=32m"
}

part_repeat() {
  for _ in {1..10}; do run_cases ""; done
}

part_each() {
  for settings in "${configurations[@]}"; do run_cases "$settings"; done
}

part_verified() {
  local verified
  install_workload_packages
  for collector in g1 cms parallel serial; do
    for barrier in uffd mprotect none; do
      verified="G1GC_VERIFY=on G1GC_COLLECTOR=$collector G1GC_BARRIER=$barrier"
      run_verified "$verified"
      [[ $collector == parallel || $collector == serial || $barrier == none ]] ||
        run_verified "$verified G1GC_MARKING=snapshot"
    done
  done
}

part_user() {
  if ((EUID == 0)); then
    run_cases "" setpriv --reuid=65534 --regid=65534 --clear-groups
  else
    run_cases ""
  fi
}

part_workloads() {
  install_workload_packages
  for settings in "" "${configurations[@]}" "G1GC_STRESS=4m G1GC_VERIFY=on"; do
    run_workloads "$settings"
  done
}

part_build() {
  echo "== build"
  cmake -S "$root" -B "$copy/build" -DBUILD_TESTING=OFF >/dev/null
  cmake --build "$copy/build" >/dev/null
  sha256sum "$copy/build/libg1gc.so" "$copy/build/g1gc" >"$copy/sums"
  G1GC_STRESS=16m LD_PRELOAD=$copy/libg1gc.so cmake --build "$copy/build" --clean-first >/dev/null &&
    sha256sum --check --quiet "$copy/sums" || failures=$((failures + 1))
}

(($# > 0)) || set -- repeat each verified user workloads build
for part; do
  declare -F "part_$part" >/dev/null || die "no part is called '$part'; see --help"
done
build_targets libg1gc hazards reclaim

# A copy that any user can read, and that a rebuild cannot change in the middle of a run.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r "$build/libg1gc.so" "$build/tests/hazards" "$copy"
chmod -R a+rX "$copy"
cd "$copy"
ulimit -c 0

for part; do "part_$part"; done
((failures == 0)) || die "$failures runs had failures"
echo "All passed."
