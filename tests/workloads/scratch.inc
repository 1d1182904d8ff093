# shellcheck shell=sh
# Starts a workload in an empty directory that is removed when it ends.
#
# A workload runs a real program on generated input, as `NAME.sh [PREFIX...]`, and prints a digest
# of the result. PREFIX comes before the measured command only. Line 2 names the packages it needs.
set -eu
export LC_ALL=C
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
trap 'exit 1' HUP INT TERM
cd "$dir"
