#!/usr/bin/env bash
# Runs the C++ tests of the CPU code under the sanitizers.
#   tools/sanitize.sh [address] [thread]      default: both; address includes UBSan
# BUILD_ASAN and BUILD_TSAN are the build folders.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

# check FOLDER SANITIZERS FILTER TEST...
check() {
  local build=$1 flags="-g1 -fsanitize=$2 -fno-sanitize-recover=all" filter=$3
  cmake -S "$root" -B "$build" -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DUSER_CXXFLAGS="$flags" -DCUDA_BASE=none
  cmake --build "$build" --parallel "${JOBS:-$(nproc)}" --target "${@:4}"
  for test in "${@:4}"; do "$build/bin/$test" --gtest_brief=1 --gtest_filter="$filter"; done
}

[ $# -gt 0 ] || set -- address thread
for kind in "$@"; do
  case $kind in
    address)
      check "${BUILD_ASAN:-$root/build-asan}" address,undefined,float-cast-overflow '-Large.Pileup*' \
        formats_test physics_test reconstruction_test generator_test framework_test validation_test program_test ;;
    # These drive the concurrent code from plain threads, as TSan cannot see a prebuilt TBB's synchronisation.
    thread) check "${BUILD_TSAN:-$root/build-tsan}" thread '*' framework_test validation_test program_test ;;
    *) echo "sanitize.sh takes address or thread, not '$kind'" >&2; exit 2 ;;
  esac
done
