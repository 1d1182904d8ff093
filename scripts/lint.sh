#!/usr/bin/env bash
# usage: scripts/lint.sh
#
# Checks the layer order, formatting, shell scripts, Python and C++.
. "$(dirname "$0")/common.inc"
offer_help "$@"

install_packages git clang-format clang-tidy shellcheck flake8 mypy
build_targets g1gc
cd "$root"

# each COMMAND... -- PATHSPEC...: runs the command on the files that match.
each() {
  local command=()
  while [[ $1 != -- ]]; do command+=("$1") && shift; done
  echo "${command[*]}"
  git ls-files -z --cached --others --exclude-standard "$@" | xargs -0 "${command[@]}"
}

each scripts/check_layers.py -- '*.cc' '*.h'
each clang-format --dry-run --Werror -- '*.c' '*.cc' '*.h'
each shellcheck --external-sources --source-path=SCRIPTDIR -- '*.sh' '*.bash' .ci/run \
  scripts/common.inc tests/workloads/scratch.inc
each flake8 -- '*.py'
each mypy -- '*.py' ':!tests'
# The build may have flags that only GCC knows.
run-clang-tidy -quiet -extra-arg=-Wno-unknown-warning-option -p "$build" '\.cc$' \
  >"$build/clang-tidy.log" 2>&1 || {
  grep -v -e '^clang-tidy' -e 'warnings generated' "$build/clang-tidy.log"
  die "clang-tidy found faults"
}
