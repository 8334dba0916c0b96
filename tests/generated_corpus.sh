#!/usr/bin/env bash
# Compiles the generated programs for some GPUs and runs the corpus experiments on them: generated_corpus.sh BUILD GPU...
set -euo pipefail

tools=$(dirname "$0")/../tools
build=$1
shift
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT

"$tools/corpus/build_features.py" "$corpus" "$@"
MUTANTS=5 "$tools/measure_corpus" "$build" "$corpus"/*.s
# These have none of the compiler faults that docs/validation.md lists, but for VOPD parity and gfx1250's cache control.
# Some of them make one access to LDS that nothing has set, and the waves of most race in global memory.
for file in "$corpus"/{memory_model,many_vgprs,shaders}*.s; do
  known=dual-source-parity
  [[ $file != *gfx1250.s ]] || known=writeback-wait,invalidate-wait
  "$build/wavecnt" verify-waits --fail-on warning --disable "$known,unset-lds,global-race" "$file"
done
"$tools/compare_objects.py" "$build/wavecnt" "$corpus"/*.s
"$tools/check_optimize.py" "$build/wavecnt" "$corpus"/{memory_model,lds_dma}.*.s
"$tools/check_optimize.py" "$build/wavecnt" --assume-plain --zero "$corpus"/{memory_model,lds_dma}.*.s
