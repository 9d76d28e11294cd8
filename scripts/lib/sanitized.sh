# shellcheck shell=bash
# What the scripts that use sanitizers share. Source it after common.sh.

# build_sanitized FOLDER SANITIZERS TARGET...: builds with clang, and with assertions.
build_sanitized() {
  local folder=$1 options=(-DKILN_SANITIZE="$2")
  shift 2
  scripts/setup
  install_packages clang libclang-rt-dev lld
  if [[ ! -e $folder/CMakeCache.txt ]]; then
    options+=(-G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Sanitize -DKILN_UNITY=ON)
    if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  fi
  cmake -S . -B "$folder" --log-level=WARNING "${options[@]}"
  # shellcheck disable=SC2154
  cmake --build "$folder" --parallel "$jobs" --target "$@"
}

# A report must not pass for one of kiln's own exit statuses.
export ASAN_OPTIONS=exitcode=99:detect_stack_use_after_return=1
export UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
