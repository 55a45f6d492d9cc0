#!/bin/bash
# Unpacks the libraries that this system lacks into external/, without root. With none missing it needs no network.
# With --tests it also gets pytest.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
compiler=${CXX:-c++}

if ! problem=$("$compiler" -std=c++20 -fsyntax-only -x c++ - 2>&1 <<'PROBE'
#include <bit>
#include <charconv>
#include <span>
void probe(std::span<const char> text, float& value) { std::from_chars(text.data(), text.data() + 1, value); }
PROBE
); then
  echo "Pixtrack needs a C++20 compiler, such as GCC 11 or later, and '$compiler' is not one:" >&2
  head -3 <<<"$problem" >&2
  echo "Install one, or name it with: make CXX=g++-12" >&2
  exit 1
fi

declare -A package_of=(
  [oneapi/tbb/version.h]=libtbb-dev
  [hwy/highway.h]=libhwy-dev
  [fmt/core.h]=libfmt-dev
  [xxhash.h]=libxxhash-dev
  [nlohmann/json_fwd.hpp]=nlohmann-json3-dev
  [zlib.h]=zlib1g-dev
  [gtest/gtest.h]=libgtest-dev
  [gmock/gmock.h]=libgmock-dev
  [benchmark/benchmark.h]=libbenchmark-dev
)
missing=()
for header in "${!package_of[@]}"; do
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$header" |
    "$compiler" -I "$here/usr/include" -E -x c++ - >/dev/null 2>&1 || missing+=("${package_of[$header]}")
done
# Boost's headers come without its libraries.
boost=libboost_program_options.so
[[ -e $("$compiler" -print-file-name=$boost) ]] || compgen -G "$here/usr/lib/*/$boost" >/dev/null ||
  missing+=(libboost-program-options-dev)
if [[ ${1:-} == --tests ]] && ! python3 -c 'import pytest' 2>/dev/null; then missing+=(python3-pytest); fi
[[ ${#missing[@]} == 0 ]] && exit

if ! command -v apt-get >/dev/null; then
  echo "Install the development packages of oneTBB, Boost.Program_options, Highway, fmt, xxHash, zlib, nlohmann-json," >&2
  echo "GoogleTest and Google Benchmark. By their Debian names, these are missing: ${missing[*]}" >&2
  exit 1
fi

echo "Fetching ${missing[*]} into external/"
work=$(mktemp -d "$here/download.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/lists/partial "$work"/archives/partial "$work"/root
apt=(apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o Debug::NoLocking=1
  -o APT::Sandbox::User="$(id -un)")
if ! { "${apt[@]}" update && "${apt[@]}" install --download-only --no-install-recommends --yes "${missing[@]}"; }; then
  echo "The download failed. Connect to the network, or install: ${missing[*]}" >&2
  exit 1
fi
for archive in "$work"/archives/*.deb; do dpkg -x "$archive" "$work/root"; done

# A development package's CMake files expect its run-time library beside them, even if the system has that one.
for link in "$work"/root/usr/lib/*/*.so; do
  [[ -L $link && ! -e $link ]] || continue
  installed=${link#"$work/root"}
  cp -an "${installed%.so}".so.* "$(dirname "$link")"
done
cp -a "$work/root/usr" "$here"
