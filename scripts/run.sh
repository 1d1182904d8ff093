#!/usr/bin/env bash
# usage: scripts/run.sh [PROGRAM [ARGUMENT...]]
#
# Installs what is missing, builds, and runs the program under the collector. With no program, it
# runs a leaky example without the collector and with it.
. "$(dirname "$0")/common.inc"
offer_help "$@"

build_targets libg1gc g1gc leaky
[[ ${1:-} != -- ]] || shift
(($# == 0)) || exec "$build/g1gc" run -- "$@"

printf '\n$ build/leaky\n'
"$build/leaky"
printf '\n$ LD_PRELOAD=build/libg1gc.so build/leaky\n'
LD_PRELOAD=$build/libg1gc.so "$build/leaky"
