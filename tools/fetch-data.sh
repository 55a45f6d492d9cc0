#!/bin/bash
# Downloads the official events, checks them, and only then gives their folder its name.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
url=https://mkortela.web.cern.ch/mkortela/patatrack/standalone/data_v2.tar.gz
output=$root/data/official
checksums=$root/data/checksums/official.md5
usage="Usage: $0 [--output DIR] [--url URL] [--checksums FILE]"

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

while (($#)); do
  case $1 in
    -h | --help) echo "$usage" && exit ;;
    --output | --url | --checksums) [[ -n ${2-} ]] || fail "$1 needs a value." "$usage" ;;&
    --output) output=$(realpath -m -- "$2") ;;
    --url) url=$2 ;;
    --checksums) checksums=$(realpath -e -- "$2") ;;
    *) fail "Unknown option $1." "$usage" ;;
  esac
  shift 2
done
folder=$(dirname "$output")
archive=$folder/data_v2.tar.gz

verify() {
  (cd "$1" && md5sum --check --quiet "$checksums" >&2)
}

download() {
  curl --fail --location --connect-timeout 20 --speed-limit 100 --speed-time 60 --progress-bar \
    --output "$archive.part" "$@" --url "$url"
}

mkdir -p "$folder"
exec {lock}<"$folder"
flock "$lock"

if [[ -e $output ]]; then
  verify "$output" || fail "$output is not the official set. Move it away and run this again."
  echo "The official set is already in $output"
  exit
fi

if [[ ! -e $archive ]]; then
  echo "Downloading $url"
  # Status 33: the server cannot resume.
  download --continue-at - || { (($? == 33)) && download; } ||
    fail "Could not download the official set. Run this again to go on from where it stopped." \
      "With no network, fetch $url elsewhere, save it as $archive and run this again." \
      "'make run' needs no download: it generates its own events."
  mv "$archive.part" "$archive"
fi

unpacked=$(mktemp -d "$output.XXXXXX")
trap 'rm -rf "$unpacked"' EXIT
if ! tar --extract --gzip --no-same-owner --file "$archive" --directory "$unpacked" || ! verify "$unpacked"; then
  fail "$archive is damaged or is not the official set. Delete it and run this again."
fi
cat >"$unpacked/sample.txt" <<'TEXT'
the official set: 1000 top-pair events at pile-up 50, from CMS Open Data record 12303
Reference counts: published with the official set
TEXT
chmod 755 "$unpacked"
mv -T "$unpacked" "$output"
echo "The official set is in $output. $archive is no longer needed."
