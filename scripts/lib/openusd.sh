# shellcheck shell=bash
# OpenUSD, which kiln-usd is built with and which checks kiln's own USD. Source common.sh first.

# openusd_tool PROGRAM: installs OpenUSD, and prints the path of one of its programs.
openusd_tool() { conda_tool openusd=25.11 "$1"; }

# use_openusd: has every later `build` configure kiln-usd, with the OpenUSD in pxr_ROOT or else with conda-forge's.
use_openusd() {
  if [[ -z ${pxr_ROOT:-} ]]; then
    local program
    program=$(openusd_tool python) || exit
    export pxr_ROOT=${program%/bin/*}
  fi
  [[ -e $pxr_ROOT/pxrConfig.cmake ]] || fail "pxr_ROOT is $pxr_ROOT, which has no pxrConfig.cmake; name OpenUSD's folder"
  KILN_CMAKE_OPTIONS="${KILN_CMAKE_OPTIONS:-} -UKILN_OPENUSD -DKILN_USD=ON" # so that it is looked for again
}
