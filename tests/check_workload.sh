#!/usr/bin/env bash
# check_workload.sh WORKLOAD LIBRARY [NAME=VALUE...]
#
# Passes if the workload prints the same with the library as with glibc, and the collector neither
# gave up nor saw a hidden pointer. A leaky workload must also stay under 100 MiB.
set -euo pipefail
workload=$1 library=$2
shift 2
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

fail() {
  echo "$workload: $*" >&2
  exit 1
}

expected=$("$workload") || fail "fails under glibc"
actual=$("$workload" /usr/bin/time -f %M -o "$dir/peak_kib" \
  env "$@" G1GC_STATS="$dir/%p.json" LD_PRELOAD="$library") || fail "fails under the collector"
[[ $actual == "$expected" ]] || fail "printed '$actual', and under glibc '$expected'"
jq -es 'length > 0 and all(.reclaiming and .hidden_pointer_frees == 0)' "$dir"/*.json >/dev/null ||
  fail "stopped reclaiming: $(cat "$dir"/*.json)"
peak_mib=$(($(<"$dir/peak_kib") / 1024))
[[ $workload != */leaky/* ]] || ((peak_mib < 100)) || fail "grew to $peak_mib MiB"
