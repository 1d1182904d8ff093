# shellcheck shell=bash
# What the scripts share: installing packages on Debian or Ubuntu, and building.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(nproc)}
export CTEST_OUTPUT_ON_FAILURE=1

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Prints the comment that opens the script, if the first argument asks for it.
offer_help() {
  [[ ${1:-} == -h || ${1:-} == --help ]] || return 0
  sed -n '2,/^[^#]/s/^# \?//p' "$0"
  exit
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the packages that are missing.
install_packages() {
  command -v dpkg-query >/dev/null ||
    die "this is not Debian or Ubuntu; install the like of these by hand and use cmake: $*"
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
} </dev/null >&2

install_build_packages() {
  install_packages g++ cmake ninja-build pkg-config libhwy-dev libunwind-dev \
    libdw-dev libcli11-dev libfmt-dev nlohmann-json3-dev \
    libgtest-dev libgmock-dev libbenchmark-dev liburing-dev python3-pytest
}

install_workload_packages() {
  local packages
  mapfile -t packages < <(grep -rh '^# needs:' "$root/tests/workloads" | cut -d ' ' -f 3- |
    tr ' ' '\n' | sort -u)
  install_packages time "${packages[@]}"
}

# build_targets [TARGET...]: all of them if none is named.
build_targets() {
  install_build_packages
  cmake -S "$root" -B "$build" --log-level=WARNING >/dev/null
  cmake --build "$build" ${1:+--target} "$@"
} </dev/null >&2
