# shellcheck shell=bash
# Jolt and Bullet, which only the measuring commands and the linter need. Source common.sh first.

# use_peers: installs both libraries, and has every later `build` configure scripts/peers/. That adds the target `peers`,
# and the drivers' entries in build/compile_commands.json.
use_peers() {
  install_packages libbullet-dev
  local program
  program=$(conda_tool jolt-physics=5.5.0 none) || exit
  export Jolt_ROOT=${program%/bin/*}
  KILN_CMAKE_OPTIONS="${KILN_CMAKE_OPTIONS:-} -DKILN_PEERS=ON"
}

# build_measuring_tools: all that scripts/benchmark and scripts/accuracy run.
build_measuring_tools() {
  scripts/setup
  install_packages time
  use_peers
  build kiln peers
}
