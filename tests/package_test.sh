#!/usr/bin/env bash
# Packs a .deb, and uses what is in it from outside the checkout: package_test.sh BUILD
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cpack --config "$1/CPackConfig.cmake" -B . >/dev/null
if dpkg-deb --field wavecnt_*.deb Depends | grep -E 'llvm|-dev'; then exit 1; fi
dpkg-deb --extract wavecnt_*.deb root
nm --dynamic --defined-only --demangle "$(find root -name libwavecnt.so)" >symbols
if grep -v -m 5 wavecnt::v1:: symbols; then exit 1; fi

cmake -S root/usr/share/doc/wavecnt/examples/library -B example -DCMAKE_PREFIX_PATH="$work/root/usr" >/dev/null
cmake --build example | grep 'unroll 8: 9 faults repaired'
ctest --test-dir example --no-tests=error
sed -i '/s_waitcnt/d' example/copy.s
if ctest --test-dir example --output-on-failure >failed 2>&1; then exit 1; fi
grep -m 1 missing-wait failed
