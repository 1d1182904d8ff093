#!/usr/bin/env bash
# usage: bench/run.sh [GROUP...] [--runs N] [--output DIRECTORY]
#
# Installs the peers, builds, measures, and draws the charts. It needs 8 GiB of free memory and an
# idle machine. For the groups, see bench/cases.py.
. "$(dirname "$0")/../scripts/common.inc"
offer_help "$@"

install_workload_packages
install_packages libgc-dev libjemalloc2 libmimalloc-dev libgoogle-perftools-dev python3-matplotlib
build_targets libg1gc bench
exec "$root/bench/compare.py" --build "$build" "$@"
