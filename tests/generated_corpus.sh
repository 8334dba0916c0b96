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
# These have none of the compiler faults that docs/validation.md lists.
"$build/wavecnt" verify-waits --fail-on warning "$corpus"/memory_model.*.s "$corpus"/many_vgprs.*.s "$corpus"/shaders*.s
"$tools/compare_objects.py" "$build/wavecnt" "$corpus"/*.s
"$tools/check_optimize.py" "$build/wavecnt" "$corpus"/{memory_model,lds_dma}.*.s
