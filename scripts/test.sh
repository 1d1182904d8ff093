#!/usr/bin/env bash
# usage: scripts/test.sh [CTEST_ARGUMENT...]
#
# Installs what is missing, builds, and runs the tests. To run a few: scripts/test.sh -R hazards
. "$(dirname "$0")/common.inc"
offer_help "$@"

install_workload_packages
install_packages google-perftools python3-selenium
# Ubuntu has Chromium only as a snap. Without it the tests of the report page are skipped.
! grep -qx ID=debian /etc/os-release || install_packages chromium chromium-driver
build_targets all
ctest --test-dir "$build" "$@"
