"""Writes random kernels with EXEC, data, calls, loops, barriers and direct loads. Some race, and some do not.

A kernel takes an input at offset 0, an output at 8 and a number at 16. It has no wait for a register unless it is blunt,
and then it waits for everything after each memory instruction.
"""
import random

from kernel_text import kernel

GPUS = ("gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201")
THREADS = 128
REGIONS = 3
REGION_BYTES = 4 * THREADS
INPUT_WORDS = 4 * THREADS
OUTPUT_WORDS = 8 * THREADS


class RandomKernel:
    # v0 is the thread, v1 its offset, v2 the sum and v3 an address. Loads go to v8 to v11.
    # s[4:5] is the input, s[6:7] the output, s8 the number and s9 the wave's offset.
    def __init__(self, seed, is_blunt):
        self.random = random.Random(seed)
        self.gpu = GPUS[seed % len(GPUS)]
        self.is_blunt = is_blunt
        self.is_rdna = self.gpu.startswith("gfx1")
        self.has_new_names = self.gpu.startswith(("gfx11", "gfx12"))
        self.is_split = self.gpu.startswith("gfx12")
        self.care = self.random.choice((0.6, 0.85, 1.0))
        self.lines = []
        self.callees = []
        self.labels = 0
        self.stores = 0

    def text(self):
        self.prologue()
        for _ in range(self.random.randint(4, 9)):
            self.statement(0, False)
        for register in range(8, 12):
            self.use(register)
        self.memory(f"global_store_{self.dword} v1, v2, s[6:7]")
        self.lines += ["s_endpgm", *self.callees]
        text = kernel(self.gpu, "\n".join(self.lines), THREADS, fields=f".amdhsa_group_segment_fixed_size {REGIONS * REGION_BYTES}")
        arguments = ("{.name: in, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}, "
                     "{.name: out, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}, {.name: n, .offset: 16")
        return text.replace("{.name: n, .offset: 0", arguments).replace("  s_endpgm\n.rodata", ".rodata")

    @property
    def dword(self):
        return "b32" if self.has_new_names else "dword"

    def label(self):
        self.labels += 1
        return f".L{self.labels}"

    def wait(self, loads=0, lds=0):
        if self.is_split:
            return [f"s_wait_loadcnt {loads}", f"s_wait_dscnt {lds}", "s_wait_kmcnt 0"]
        return [f"s_waitcnt vmcnt({loads}) lgkmcnt({lds})"]

    def memory(self, line):
        self.lines += [line, *(self.wait() if self.is_blunt else [])]

    def prologue(self):
        self.memory(f"s_load_{'b128' if self.has_new_names else 'dwordx4'} s[4:7], s[0:1], 0")
        self.memory(f"s_load_{self.dword} s8, s[0:1], 16")
        self.lines += ["v_lshlrev_b32 v1, 2, v0", "v_mul_u32_u24 v2, 0x9e37, v0", "v_readfirstlane_b32 s9, v1"]
        self.lines += [f"v_mov_b32 v{register}, 0" for register in range(8, 12)]
        for region in range(REGIONS):
            self.memory(f"{self.lds_write} v1, v2 offset:{region * REGION_BYTES}")
        self.barrier(0, 0)

    @property
    def lds_write(self):
        return "ds_store_b32" if self.has_new_names else "ds_write_b32"

    @property
    def lds_read(self):
        return "ds_load_b32" if self.has_new_names else "ds_read_b32"

    def barrier(self, loads, lds):
        self.lines += self.wait(loads, lds) + (["s_barrier_signal -1", "s_barrier_wait -1"] if self.is_split else ["s_barrier"])

    def use(self, register):
        self.lines += ["v_alignbit_b32 v2, v2, v2, 7", f"v_add3_u32 v2, v2, v{register}, 1"]

    def address(self, may_be_data):
        """Within a region, and no two threads have one, unless it comes from data."""
        kind = self.random.choices(("own", "other", "data"), (4, 5, 1 if may_be_data else 0))[0]
        if kind == "data":
            return [f"v_and_b32 v3, {REGION_BYTES - 4}, v2"]
        return [f"v_xor_b32 v3, {0 if kind == 'own' else 4 * self.random.choice((1, 31, 32, 64, THREADS - 1))}, v1"]

    def access(self):
        offset = self.random.randrange(REGIONS) * REGION_BYTES
        register = self.random.randrange(8, 12)
        direct = 3 if self.gpu in ("gfx942", "gfx950") else 0
        kind = self.random.choices(("read", "write", "atomic", "direct", "call"), (5, 4, 1, direct, 1))[0]
        if kind == "direct":
            self.lines.append(f"s_add_u32 m0, s9, {offset}")
            return self.memory("global_load_lds_dword v1, s[4:5]")
        self.lines += self.address(kind == "read")
        if kind == "call":
            return self.call(offset)
        if kind == "read":
            self.use(register)
        self.memory({"read": f"{self.lds_read} v{register}, v3", "write": f"{self.lds_write} v3, v2", "atomic": "ds_add_u32 v3, v2"}[kind]
                    + f" offset:{offset}")

    def call(self, offset):
        name = f"callee{len(self.callees)}"
        reads = [f"{self.lds_read} v4, v3 offset:{offset}", *self.wait(), "v_xor_b32 v2, v2, v4"]
        work = self.random.choice((reads, [f"{self.lds_write} v3, v2 offset:{offset}"]))
        self.callees += [f".type {name},@function", f"{name}:", *self.wait(), *work, *self.wait(), "s_setpc_b64 s[30:31]"]
        self.lines += ["s_getpc_b64 s[28:29]", f"s_add_u32 s28, s28, {name}@rel32@lo+4", f"s_addc_u32 s29, s29, {name}@rel32@hi+12",
                       "s_swappc_b64 s[30:31], s[28:29]"]

    def global_access(self):
        register = self.random.randrange(8, 12)
        self.use(register)
        if self.random.random() < 0.7:
            return self.memory(f"global_load_{self.dword} v{register}, v1, s[4:5] offset:{self.random.randrange(4) * REGION_BYTES}")
        self.stores = self.stores % 7 + 1
        self.lines.append(f"v_or_b32 v3, {self.stores * REGION_BYTES}, v1")
        self.memory(f"global_store_{self.dword} v3, v2, s[6:7]")

    def body(self, depth, is_divergent):
        for _ in range(self.random.randint(1, 3)):
            self.statement(depth + 1, is_divergent)

    def masked(self, depth):
        bits, mask, execute, saved = (("b32", "vcc_lo", "exec_lo", f"s{12 + 2 * depth}") if self.is_rdna else
                                      ("b64", "vcc", "exec", f"s[{12 + 2 * depth}:{13 + 2 * depth}]"))
        by_data = ["v_and_b32 v3, 16, v2", f"v_cmp_eq_u32 {mask}, 0, v3"]
        by_thread = [f"v_cmp_gt_u32 {mask}, {self.random.choice((1, 32, 48, 64, 100))}, v0"]
        by_number = ["v_lshrrev_b32 v3, 5, v0", f"v_cmp_gt_u32 {mask}, s8, v3"]
        end = self.label()
        self.lines += self.random.choice((by_data, by_thread, by_thread, by_number)) + [f"s_and_saveexec_{bits} {saved}, {mask}"]
        self.lines += [f"s_cbranch_execz {end}"] * self.random.randint(0, 1)
        self.body(depth, True)
        self.lines += [f"{end}:", f"s_or_{bits} {execute}, {execute}, {saved}"]

    def branch(self, depth, is_divergent):
        by_wave = self.random.random() < 0.4
        end = self.label()
        self.lines += ["s_cmp_eq_u32 s9, 0" if by_wave else f"s_cmp_lt_u32 s8, {self.random.randint(1, 3)}", f"s_cbranch_scc1 {end}"]
        self.body(depth, is_divergent or by_wave)
        self.lines.append(f"{end}:")

    def loop(self, depth, is_divergent):
        start, counter = self.label(), f"s{20 + depth}"
        self.lines += [f"s_mov_b32 {counter}, {self.random.choice(('s8', 's8', 2))}", f"{start}:"]
        self.body(depth, is_divergent)
        self.lines += [f"s_sub_i32 {counter}, {counter}, 1", f"s_cmp_gt_i32 {counter}, 0", f"s_cbranch_scc1 {start}"]

    def statement(self, depth, is_divergent):
        nests = 1 if depth < 2 else 0
        kind = self.random.choices(("lds", "global", "masked", "branch", "loop"), (7, 3, 2 * nests, nests, 2 * nests))[0]
        if kind == "global":
            return self.global_access()
        if kind == "lds":
            self.access()
        elif kind == "masked":
            self.masked(depth)
        else:
            (self.branch if kind == "branch" else self.loop)(depth, is_divergent)
        if not is_divergent and self.random.random() < self.care:
            self.barrier(*(0 if self.random.random() < self.care else self.random.randint(1, 2) for _ in range(2)))
