#!/usr/bin/env bash
# Packs a .deb, a tarball and a wheel, and uses what is in them from outside the checkout: package_test.sh BUILD
set -euo pipefail

source=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cpack --config "$1/CPackConfig.cmake" -B . >/dev/null
if dpkg-deb --field wavecnt_*.deb Depends | tr , '\n' | grep -vE '^ ?(libc6|zlib1g) '; then exit 1; fi
tar xzf wavecnt-*.tar.gz
mv wavecnt-*/ root
library=$(find root/lib* -maxdepth 2 -name libwavecnt.so)
nm --dynamic --defined-only --demangle "$library" >symbols
if grep -vE -m 5 'wavecnt::v1::|wavecnt_python_' symbols; then exit 1; fi
# RHEL 9 has glibc 2.34.
objdump -p root/bin/wavecnt "$library" >headers
if grep NEEDED headers | grep -vE ' (libc|libm|libz|ld-linux.*)\.so' || grep -E 'GLIBC_2\.(3[5-9]|[4-9][0-9])' headers; then exit 1; fi

cmake -S root/share/doc/wavecnt/examples/library -B example -DCMAKE_PREFIX_PATH="$work/root" >/dev/null
cmake --build example | grep 'unroll 8: 9 faults repaired'
ctest --test-dir example --no-tests=error
sed -i '/s_waitcnt/d' example/copy.s
if ctest --test-dir example --output-on-failure >failed 2>&1; then exit 1; fi
grep -m 1 missing-wait failed

jobs='import pathlib, wavecnt
code = pathlib.Path("example/copy.s")
assert wavecnt.verify(code).findings[0].rule == "missing-wait"
assert wavecnt.simulate(wavecnt.fix(code).text).ok'
PYTHONPATH=root/lib/python3/dist-packages python3 -c "$jobs"
/usr/bin/python3 -m venv venv
WAVECNT_BUILD=$1 PYTHONDONTWRITEBYTECODE=1 venv/bin/pip -q install --no-index "$source"
venv/bin/python -c "$jobs"
venv/bin/wavecnt fix-waits example/copy.s -o fixed.s

# The action's step, with the build in its cache.
mv root wavecnt
check() { RUNNER_TEMP=$work GITHUB_PATH=path GITHUB_OUTPUT=output WAVECNT_PATHS=$1 WAVECNT_OPTIONS=${2:-} "$source/tools/action" check; }
check fixed.s
if check $'fixed.s\nexample/copy.s\n' >failed; then exit 1; fi
grep -q missing-wait failed
grep -q '"ruleId": "missing-wait"' wavecnt.sarif
check example/copy.s '--disable missing-wait'
