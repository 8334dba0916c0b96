#!/usr/bin/env bash
# Packs a .deb, a tarball and a wheel, and uses what is in them from outside the checkout: package_test.sh BUILD
set -euo pipefail

source=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cpack --config "$1/CPackConfig.cmake" -B . >/dev/null
if dpkg-deb --field wavecnt_*.deb Depends | tr , '\n' | grep -vE '^ ?(libc6|libgcc-s1|zlib1g) '; then exit 1; fi
tar xzf wavecnt-*.tar.gz
mv wavecnt-*/ root
library=$(find root/lib* -maxdepth 2 -name libwavecnt.so)
nm --dynamic --defined-only --demangle "$library" >symbols
if grep -vE -m 5 ' wavecnt_(call|get|free)$' symbols; then exit 1; fi
# RHEL 9 has glibc 2.34, and GCC 11's libgcc_s.
objdump -p root/bin/wavecnt "$library" >headers
if grep NEEDED headers | grep -vE ' (libc|libgcc_s|libm|libz|ld-linux.*)\.so' || grep -E 'GLIBC_2\.(3[5-9]|[4-9][0-9])|GCC_(1[2-9]|[2-9][0-9])\.' headers; then exit 1; fi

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
# NumPy is Debian's.
/usr/bin/python3 -m venv --system-site-packages venv
# pip takes the source from a git URL, as users do. It packs the build that is there, and compiles nothing.
git init -q copy
cp -r "$source"/{CMakeLists.txt,LICENSE,pyproject.toml,setup.py,python} copy
git -C copy add .
git -C copy -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -q -m source
WAVECNT_BUILD=$1 venv/bin/pip -q wheel --no-index --find-links /usr/share/python-wheels "git+file://$work/copy"
venv/bin/pip -q install --no-index wavecnt-*-py3-none-linux_*.whl
ls venv/lib/*/site-packages/wavecnt/py.typed
venv/bin/python -c "$jobs"
venv/bin/wavecnt fix-waits example/copy.s -o fixed.s

cat >double.s <<'END'
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v1, v0, s[4:5]
  s_waitcnt vmcnt(0)
  v_add_f32 v1, v1, v1
  global_store_dword v0, v1, s[4:5]
  s_endpgm
END
venv/bin/python -c 'import numpy, pathlib, wavecnt
x = numpy.arange(64, dtype="float32")
assert wavecnt.run(pathlib.Path("double.s"), mcpu="gfx942", workgroup_size=64, args={0: x}).ok
assert x.tolist() == list(range(0, 128, 2))
numpy.save("x.npy", x)'
venv/bin/wavecnt run double.s --mcpu gfx942 --workgroup-size 64 --buffer 0=x.npy --save 0=y.npy
venv/bin/python -c 'import numpy; assert numpy.load("y.npy").tolist() == list(range(0, 256, 4))'
