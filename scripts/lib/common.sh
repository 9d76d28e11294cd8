# shellcheck shell=bash
# What the project's scripts share. Sourcing it also changes to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

jobs=${KILN_JOBS:-$(nproc)}
export CCACHE_BASEDIR=$PWD # so that checkouts in different places share objects

fail() {
  echo "error: $*" >&2
  exit 1
}

# install_packages NAME...: installs those Debian packages that are missing, through sudo unless we are root.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. Going on, in the hope that it has the likes of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "packages are missing. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update || echo "Some package lists could not be updated. Trying with those at hand." >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# conda_tool PACKAGE PROGRAM: installs a package from conda-forge into the user's cache, once, and prints the path of
# one of its programs.
conda_tool() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/kiln/${1//[^a-zA-Z0-9.]/-} installer lock
  mkdir -p "${prefix%/*}"
  exec {lock}>"$prefix.lock" # the linters and the tests may ask at once
  flock "$lock"
  if [[ ! -e $prefix/.complete ]]; then
    installer=$(command -v micromamba || command -v mamba || command -v conda) ||
      fail "$1 comes from conda-forge; put micromamba, mamba or conda on the PATH, and run this again"
    rm -rf "$prefix"
    "$installer" create -q -y -p "$prefix" --override-channels -c conda-forge "$1" >&2 || fail "cannot install $1"
    touch "$prefix/.complete"
  fi
  exec {lock}>&-
  echo "$prefix/bin/$2"
}

# build TARGET...: builds in build/. KILN_CMAKE_OPTIONS adds to the options of its configuration.
build() {
  local options
  read -ra options <<<"${KILN_CMAKE_OPTIONS:-}"
  if [[ ! -e build/CMakeCache.txt ]]; then
    options+=(-G Ninja)
    if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  fi
  cmake -S . -B build --log-level=WARNING "${options[@]}"
  cmake --build build --parallel "$jobs" --target "$@"
}
