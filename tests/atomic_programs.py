"""Programs that hand data over with C++ atomics, and whether the language calls each one race-free.

A hand-off has two links: the release that publishes the data, and the acquire that takes it. It is race-free if both are ordered, and
if every atomic and fence in them has a scope that holds both threads. Nothing here knows a GPU's caches.

Every kernel takes `data`, `flags` and `out`, which start as zeros. It is as right or wrong on any other grid as on the stated one.
"""
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Callable, Optional

THREADS = 128
GROUPS = 4
WORDS = THREADS * GROUPS  # Of each buffer.

WAVEFRONT, WORKGROUP, DEVICE, SYSTEM = SCOPES = range(4)
SCOPE_NAMES = ("wavefront", "workgroup", "device", "system")
ATOMIC_SCOPES = ("__MEMORY_SCOPE_WVFRNT", "__MEMORY_SCOPE_WRKGRP", "__MEMORY_SCOPE_DEVICE", "__MEMORY_SCOPE_SYSTEM")
FENCE_SCOPES = ("wavefront", "workgroup", "agent", "")


@dataclass(frozen=True)
class Link:
    order: str  # relaxed, acqrel or seqcst
    scope: int  # The atomic's.
    fence: Optional[int] = None  # With a fence of this scope, the fence has the order and the atomic is relaxed.

    @property
    def name(self):
        fence = "" if self.fence is None else f"{SCOPE_NAMES[self.fence]}_fence_"
        return f"{self.order}_{fence}{SCOPE_NAMES[self.scope]}"

    @property
    def mixed(self):
        return self.fence not in (None, self.scope)

    @property
    def atomic_order(self):
        return self.order if self.fence is None else "relaxed"

    @property
    def narrowest(self):
        return self.scope if self.fence is None else min(self.scope, self.fence)

    def holds(self, scope):
        return self.order != "relaxed" and self.narrowest >= scope

    def atomic_arguments(self, half):
        return f"{order_macro(self.atomic_order, half)}, {ATOMIC_SCOPES[self.scope]}"

    def fence_call(self, half):
        return "" if self.fence is None else f'__builtin_amdgcn_fence({order_macro(self.order, half)}, "{FENCE_SCOPES[self.fence]}");'


def order_macro(order, half):
    return "__ATOMIC_" + {"relaxed": "RELAXED", "acqrel": half, "seqcst": "SEQ_CST"}[order]


LINKS = [Link(order, scope) for order in ("relaxed", "acqrel", "seqcst") for scope in SCOPES] + \
    [Link("acqrel", scope, fence) for scope in SCOPES for fence in SCOPES] + [Link("seqcst", scope, scope) for scope in SCOPES]


@dataclass(frozen=True)
class Pattern:
    name: str
    scope: int  # The narrowest that holds both threads.
    body: str  # With RAISE, AWAIT, LOCK, UNLOCK or ARRIVE where the links go.
    expected: Callable  # The value of each word of `out`, by its index.
    by_exchange: bool = False

    @property
    def has_one_atomic(self):
        return "ARRIVE" in self.body


# Workgroups are paired. SENDER says which of a pair sends.
THREAD_MESSAGE = """
  unsigned pair = group / 2, *flag = flags + pair;
  if (thread != 0) return;
  if (group % 2 == SENDER) {
    data[pair] = 100 + pair;
    RAISE
  } else {
    AWAIT
    out[pair] = data[pair];
  }
"""
GROUP_MESSAGE = """
  unsigned pair = group / 2, *flag = flags + pair;
  if (group % 2 == SENDER) {
    data[pair * THREADS + thread] = 100 + pair + thread;
    __syncthreads();
    if (thread == 0) { RAISE }
  } else {
    if (thread == 0) { AWAIT }
    __syncthreads();
    out[pair * THREADS + thread] = data[pair * THREADS + (thread ^ 64)];
  }
"""
WAVE_MESSAGE = """
  unsigned* flag = flags + group;
  if (thread == 64 * SENDER) {
    data[group] = 100 + group;
    RAISE
  } else if (thread == 64 - 64 * SENDER) {
    AWAIT
    out[group] = data[group];
  }
"""
LOCK = """
  unsigned* flag = flags;
  if (thread != 0) return;
  LOCK
  out[0] += 100 + group;
  UNLOCK
"""
WAVE_LOCK = """
  unsigned* flag = flags + group;
  if (thread % 64 != 0) return;
  LOCK
  out[group] += 100 + thread;
  UNLOCK
"""
THREAD_LAST_BLOCK = """
  if (thread != 0) return;
  data[group] = 100 + group;
  ARRIVE
  if (!last) return;
  unsigned sum = 0;
  _Pragma("clang loop unroll(disable) vectorize(disable)")
  for (unsigned other = 0; other < gridDim.x; ++other) sum += data[other];
  out[0] = sum;
"""
GROUP_LAST_BLOCK = """
  __shared__ bool group_is_last;
  data[group * THREADS + thread] = 100 + group + thread;
  __syncthreads();
  if (thread == 0) {
    ARRIVE
    group_is_last = last;
  }
  __syncthreads();
  if (!group_is_last) return;
  unsigned sum = 0;
  _Pragma("clang loop unroll(disable) vectorize(disable)")
  for (unsigned other = 0; other < gridDim.x; ++other) sum += data[other * THREADS + thread];
  out[thread] = sum;
"""
TOTAL = sum(100 + group for group in range(GROUPS))


def messages(name, scope, body, expected):
    """With a flag that is stored, the sender comes first in the launch. With one that is exchanged, it comes second."""
    return [Pattern(f"{name}_store", scope, body.replace("SENDER", "0"), expected),
            Pattern(f"{name}_exchange", scope, body.replace("SENDER", "1"), expected, by_exchange=True)]


PATTERNS = [
    *messages("thread", DEVICE, THREAD_MESSAGE, lambda i: 100 + i if i < GROUPS // 2 else 0),
    *messages("group", DEVICE, GROUP_MESSAGE, lambda i: 100 + i // THREADS + (i % THREADS ^ 64) if i < WORDS // 2 else 0),
    *messages("wave", WORKGROUP, WAVE_MESSAGE, lambda i: 100 + i if i < GROUPS else 0),
    Pattern("lock", DEVICE, LOCK, lambda i: TOTAL if i == 0 else 0),
    Pattern("wave_lock", WORKGROUP, WAVE_LOCK, lambda i: 264 if i < GROUPS else 0),
    Pattern("thread_last_block", DEVICE, THREAD_LAST_BLOCK, lambda i: TOTAL if i == 0 else 0),
    Pattern("group_last_block", DEVICE, GROUP_LAST_BLOCK, lambda i: TOTAL + GROUPS * i if i < THREADS else 0),
]


@dataclass(frozen=True)
class Program:
    pattern: Pattern
    release: Link
    acquire: Link

    @property
    def name(self):
        return f"{self.pattern.name}__{self.release.name}__{self.acquire.name}"

    @property
    def broken_links(self):
        return sum(not link.holds(self.pattern.scope) for link in (self.release, self.acquire))

    @property
    def race_free(self):
        return self.broken_links == 0

    @property
    def can_be_written(self):
        """Where one atomic serves both links, it has one scope, and is seq_cst for both or for neither."""
        release, acquire = self.release, self.acquire
        agree = release.scope == acquire.scope and (release.atomic_order == "seqcst") == (acquire.atomic_order == "seqcst")
        return agree or not self.pattern.has_one_atomic

    def arrival_order(self):
        halves = self.release.atomic_order, self.acquire.atomic_order
        return {("relaxed", "relaxed"): "RELAXED", ("acqrel", "relaxed"): "RELEASE", ("relaxed", "acqrel"): "ACQUIRE",
                ("acqrel", "acqrel"): "ACQ_REL"}.get(halves, "SEQ_CST")

    def source(self):
        before, after = self.release.fence_call("RELEASE"), self.acquire.fence_call("ACQUIRE")
        releasing, acquiring = self.release.atomic_arguments("RELEASE"), self.acquire.atomic_arguments("ACQUIRE")
        write = "__scoped_atomic_exchange_n" if self.pattern.by_exchange else "__scoped_atomic_store_n"
        arrival = f"__scoped_atomic_fetch_add(flags, 1, __ATOMIC_{self.arrival_order()}, {ATOMIC_SCOPES[self.release.scope]})"
        steps = {
            "RAISE": f"{before} {write}(flag, 1, {releasing});",
            "AWAIT": f"while (__scoped_atomic_load_n(flag, {acquiring}) == 0) {{}} {after}",
            "UNLOCK": f"{before} {write}(flag, 0, {releasing});",
            "LOCK": f"while (__scoped_atomic_exchange_n(flag, 1, {acquiring}) != 0) {{}} {after}",
            "ARRIVE": f"{before} bool last = {arrival} == gridDim.x - 1; if (last) {{ {after} }}",
        }
        body = self.pattern.body
        for step, code in steps.items():
            body = body.replace(step, code)
        return (f'extern "C" __global__ __launch_bounds__(THREADS) void {self.name}(unsigned* data, unsigned* flags, unsigned* out) {{\n'
                f"  unsigned thread = threadIdx.x, group = blockIdx.x;{body}}}\n")


def source_file(programs):
    return f'#include "hip_shim.h"\n#define THREADS {THREADS}\n' + "".join(program.source() for program in programs)


@cache
def all_programs(pattern):
    programs = (Program(pattern, release, acquire) for release, acquire in product(LINKS, LINKS))
    return [program for program in programs if program.can_be_written]


@cache
def race_free_programs(pattern):
    return [program for program in all_programs(pattern) if program.race_free]


def judged_programs(pattern):
    """Every pair of links that have one scope each. A link whose fence and atomic differ in scope meets only the usual correct links."""
    def is_usual(link):
        return link.order == "acqrel" and link.scope == DEVICE and not link.mixed

    return [program for program in all_programs(pattern) if not (program.release.mixed or program.acquire.mixed)
            or is_usual(program.release) or is_usual(program.acquire)]


def nearest_race_free(program):
    """Every race-free program of the same pattern, with the smallest repairs first."""
    def distance(link, repaired):
        if link.holds(program.pattern.scope):
            return 0 if link == repaired else 100
        other_order = (link.order == "seqcst") != (repaired.order == "seqcst")
        other_means = (link.fence is None) != (repaired.fence is None)
        return 2 * abs(link.scope - repaired.scope) + abs(link.narrowest - repaired.narrowest) + other_order + other_means

    return sorted(race_free_programs(program.pattern),
                  key=lambda other: distance(program.release, other.release) + distance(program.acquire, other.acquire))
