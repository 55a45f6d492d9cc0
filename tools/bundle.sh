#!/bin/bash
# Copies a build's programs to bundle/, with every library that a bare machine lacks.
set -euo pipefail
build=${1:-build}
rm -rf bundle
mkdir -p bundle/bin bundle/lib
for program in serial cuda cudadev generate reconstruction_gpu_test; do
  [[ -e $build/bin/$program ]] && cp "$build/bin/$program" bundle/bin
done
ldd bundle/bin/* "$build"/bin/cudadev | awk '/lib(pixtrack|tbb|boost|fmt|hwy|cudart).* => \// { print $3 }' | sort -u |
  xargs cp -t bundle/lib
strip bundle/bin/* bundle/lib/*
echo "bundle/ has $(du -sh bundle | cut -f1). Copy it with the checkout to the GPU's machine, and run: make gpu-check"
