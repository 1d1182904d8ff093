#!/usr/bin/env bash
# usage: scripts/soak.sh [DURATION]
#
# Runs a leaky multi-threaded server on loopback under the collector, and fails unless its resident
# size stays flat. DURATION is such as 90, 90s, 15m (the default) or 2h. G1GC_* variables apply.
. "$(dirname "$0")/common.inc"
offer_help "$@"

[[ ${1:-15m} =~ ^([1-9][0-9]*)([smh]?)$ ]] || die "bad duration '$1'; expected such as 90s or 15m"
seconds=${BASH_REMATCH[1]}
case ${BASH_REMATCH[2]} in
  m) seconds=$((seconds * 60)) ;;
  h) seconds=$((seconds * 3600)) ;;
esac

build_targets libg1gc soak_server
LD_PRELOAD=$build/libg1gc.so "$build/tests/soak_server" "$seconds"
echo "The resident size stayed flat."
