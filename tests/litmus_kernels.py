"""Hand-offs in gfx950 assembly, each with what an MI355X was measured to do.

The results are James Bowley's, from experiments/memory_model_litmus of https://github.com/jamesbowley/gfx950-gluon-tutorials.
The GPU has an L1 in each compute unit and an L2 on each die (XCD). Where the experiment lets time pass, a flag orders the steps here.

Every kernel takes `data`, `flags` and `out`, which start as zeros.
"""
from dataclasses import dataclass
from itertools import product

from black_box import target

LANES = 64
LINE = 128  # Bytes. Each lane has a line of its own, and so has each flag.
NEW = 1000  # A lane stores this plus its number. The old value is 0.
RAISED = 0x5a5a
ARRIVALS = 4
ARRIVAL_THREADS = 128

WORKGROUP, SAME_DIE, OTHER_DIE = PLACEMENTS = ("workgroup", "same_die", "other_die")
PLAIN, STREAMING, DEVICE, SYSTEM = BITS = ("", "sc0 nt", "sc1", "sc0 sc1")

FRESH = "fresh"
FRESH_BY_NT = "fresh, since an nt load misses L1, which nothing promises"
FRESH_UNDRAINED = "fresh, though the memory model requires the wait that is left out"
STALE = "stale"
HANGS = "the flag never arrives"

DRAIN = ("s_waitcnt vmcnt(0)",)
RELEASE = ("buffer_wbl2 sc1", *DRAIN)
ACQUIRE = ("buffer_inv sc1",)


@dataclass
class Cell:
    name: str
    result: str
    code: list
    groups: int
    threads: int
    fresh_values: list  # What `out` starts with if the reader sees the new data.
    same_die: bool

    def source(self):
        annotation = ["; wavecnt: same-die"] if self.same_die else []
        lines = [*annotation, "s_load_dwordx4 s[4:7], s[0:1], 0", "s_load_dwordx2 s[8:9], s[0:1], 16", *self.code]
        code = "".join(line.replace(".L", f".L{self.name}_") + "\n" if line.endswith(":") else
                       f"  {line.replace('.L', f'.L{self.name}_').strip()}\n" for line in lines)
        return f""".text
.globl {self.name}
.p2align 8
.type {self.name},@function
{self.name}:
{code}.rodata
.p2align 6
.amdhsa_kernel {self.name}
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 24
  .amdhsa_group_segment_fixed_size {self.lds}
  .amdhsa_next_free_vgpr 16
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 16
.end_amdhsa_kernel
"""

    @property
    def lds(self):
        return 4 if any(line.startswith("ds_") for line in self.code) else 0

    def metadata(self):
        arguments = "".join(f"      - {{.name: {name}, .offset: {8 * index}, .size: 8, .value_kind: global_buffer}}\n"
                            for index, name in enumerate(("data", "flags", "out")))
        return f"""  - .name: {self.name}
    .symbol: {self.name}.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: {self.lds}
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 16
    .vgpr_count: 16
    .max_flat_workgroup_size: {self.threads}
    .reqd_workgroup_size: [{self.threads}, 1, 1]
    .args:
{arguments}"""


def source_file(cells):
    return target("gfx950") + "".join(cell.source() for cell in cells) + ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n" + \
        "".join(cell.metadata() for cell in cells) + ".end_amdgpu_metadata\n"


def named(*parts):
    return "__".join(part.replace(" ", "_") or "plain" for part in parts)


def raise_flag(number, bits=""):
    return ["s_mov_b64 exec, 1", f"global_atomic_swap v4, v5, s[6:7] offset:{LINE * number} {bits}", "s_mov_b64 exec, -1"]


def await_flag(number, bits=DEVICE):
    return [f".Lflag{number}:", f"global_load_dword v6, v4, s[6:7] offset:{LINE * number} {bits}", *DRAIN,
            "v_cmp_ne_u32 vcc, v5, v6", f"s_cbranch_vccnz .Lflag{number}"]


def roles(**waves):
    """Each role is a workgroup, a wave in it, and its code. Any other wave ends at once."""
    code = ["v_readfirstlane_b32 s3, v0", "v_and_b32 v0, 63, v0", "v_lshlrev_b32 v1, 7, v0", "v_lshlrev_b32 v2, 2, v0",
            f"v_add_u32 v3, {NEW}, v0", "v_mov_b32 v4, 0", f"v_mov_b32 v5, {RAISED:#x}",
            "s_lshr_b32 s3, s3, 6", "s_lshl1_add_u32 s3, s2, s3", "s_waitcnt lgkmcnt(0)"]
    for role, (group, wave, _) in waves.items():
        code += [f"s_cmp_eq_u32 s3, {2 * group + wave}", f"s_cbranch_scc1 .L{role}"]
    code.append("s_endpgm")
    for role, (_, _, steps) in waves.items():
        code += [f".L{role}:", *steps, "s_endpgm"]
    groups, waves_in_group = (max(role[part] for role in waves.values()) + 1 for part in (0, 1))
    return code, groups, LANES * waves_in_group


def message(name, result, placement, store, load, writer_fence=DRAIN, reader_fence=(), publish=raise_flag(1), receive=await_flag(1),
            **others):
    """The reader loads the lines first, so that its caches hold the old values, and says so with flag 0."""
    writer = [*await_flag(0), f"global_store_dword v1, v3, s[4:5] {store}", *writer_fence, *publish]
    reader = [f"global_load_dword v7, v1, s[4:5] {load}", *DRAIN, *raise_flag(0), *receive, *reader_fence,
              f"global_load_dword v8, v1, s[4:5] {load}", *DRAIN,
              "global_store_dword v2, v8, s[8:9]", f"global_store_dword v2, v7, s[8:9] offset:{4 * LANES}"]
    place = (0, 1) if placement == WORKGROUP else (1, 0)
    return Cell(name, result, *roles(writer=(0, 0, writer), reader=(*place, reader), **others),
                [NEW + lane for lane in range(LANES)], placement == SAME_DIE)


def cache_bits():
    """No fences. Lines that streaming stores left on another die were fresh only a third of the time."""
    all_fresh, past_l1, all_stale = (FRESH,) * 4, (STALE, FRESH_BY_NT, FRESH, FRESH), (STALE,) * 4
    # A row for each store's bits, and a column for each load's.
    tables = {WORKGROUP: [all_fresh] * 4, SAME_DIE: [past_l1] * 4, OTHER_DIE: [all_stale, all_stale, past_l1, past_l1]}
    return [message(named("bits", placement, store, load), result, placement, store, load)
            for placement, table in tables.items() for store, row in zip(BITS, table) for load, result in zip(BITS, row)]


def fences():
    """An acquire with no release was fresh for 2 microseconds after it, and stale from 5 on. It counts as stale."""
    # Whether the release and the acquire were needed.
    needs = {(WORKGROUP, PLAIN): (False, False), (WORKGROUP, STREAMING): (False, False),
             (SAME_DIE, PLAIN): (False, True), (SAME_DIE, STREAMING): (False, False),
             (OTHER_DIE, PLAIN): (True, True), (OTHER_DIE, STREAMING): (True, False)}
    writers = {"drain": DRAIN, "release": RELEASE}
    readers = {"nothing": (), "inv_sc0": ("buffer_inv sc0",), "acquire": ACQUIRE}
    cells = []
    for (placement, bits), writer, reader in product(needs, writers, readers):
        needs_release, needs_acquire = needs[placement, bits]
        if (needs_release and writer != "release") or (needs_acquire and reader != "acquire"):
            result = STALE
        else:
            result = FRESH if placement == WORKGROUP or reader == "acquire" else FRESH_BY_NT
        name = named("fences", placement, bits, writer, reader)
        cells.append(message(name, result, placement, bits, bits, writers[writer], readers[reader]))
    # The one case of the sweep of the acquire's timing that is not among those.
    return cells + [message("fences__other_die__write_through__acquire", FRESH, OTHER_DIE, SYSTEM, PLAIN, DRAIN, ACQUIRE)]


def third_party():
    """A third wave issues the operation between the write and the read. To be on the die of either, it is in its workgroup."""
    places = {"writers_die": (0, 1), "readers_die": (1, 1), "third_die": (2, 0)}
    cells = []
    for (where, place), operation in product(places.items(), ("buffer_wbl2 sc1", "buffer_inv sc1")):
        result = FRESH_BY_NT if (where, operation) == ("writers_die", "buffer_wbl2 sc1") else STALE
        third = (*place, [*await_flag(1), operation, *DRAIN, *raise_flag(2)])
        cells.append(message(named("third", where, operation), result, OTHER_DIE, PLAIN, STREAMING, receive=await_flag(2), third=third))
    return cells


def ordering():
    """The reader reads as soon as it sees the flag, or passes the barrier."""
    writers = {"undrained": (), "drain": DRAIN, "release": RELEASE}
    readers = {"nothing": (), "acquire": ACQUIRE}
    rows = [
        (OTHER_DIE, SYSTEM, SYSTEM, "drain", "nothing", FRESH),
        (OTHER_DIE, SYSTEM, SYSTEM, "undrained", "nothing", FRESH_UNDRAINED),
        (OTHER_DIE, DEVICE, DEVICE, "drain", "nothing", FRESH),
        (OTHER_DIE, DEVICE, DEVICE, "undrained", "nothing", FRESH_UNDRAINED),
        (OTHER_DIE, SYSTEM, STREAMING, "drain", "nothing", FRESH_BY_NT),
        (OTHER_DIE, PLAIN, STREAMING, "release", "nothing", FRESH_BY_NT),
        (OTHER_DIE, PLAIN, PLAIN, "release", "acquire", FRESH),
        (OTHER_DIE, PLAIN, PLAIN, "drain", "nothing", STALE),
        (OTHER_DIE, PLAIN, PLAIN, "undrained", "acquire", STALE),
        (SAME_DIE, PLAIN, STREAMING, "drain", "nothing", FRESH_BY_NT),
        (SAME_DIE, PLAIN, STREAMING, "undrained", "nothing", FRESH_UNDRAINED),
        (SAME_DIE, PLAIN, PLAIN, "drain", "nothing", STALE),
        (SAME_DIE, PLAIN, PLAIN, "drain", "acquire", FRESH),
        (WORKGROUP, PLAIN, PLAIN, "drain", "nothing", FRESH),
        (WORKGROUP, PLAIN, PLAIN, "undrained", "nothing", FRESH),
        (WORKGROUP, PLAIN, STREAMING, "undrained", "nothing", FRESH),
    ]
    barrier = {"publish": ["s_barrier"], "receive": ["s_barrier"]}
    return [message(named("order", placement, store, load, writer, reader), result, placement, store, load, writers[writer],
                    readers[reader], **(barrier if placement == WORKGROUP else {}))
            for placement, store, load, writer, reader, result in rows]


def flag_scopes():
    """At workgroup scope, a release and an acquire compile to nothing."""
    # The bits of the swap and of the poll, and those of the fences if there are any.
    flags = {"workgroup": ("", "sc0", None), "device": ("", DEVICE, None), "system": (DEVICE, SYSTEM, None),
             "device_fenced": ("", DEVICE, DEVICE), "system_fenced": (DEVICE, SYSTEM, SYSTEM)}
    cells = []
    for placement, data, flag in product((SAME_DIE, OTHER_DIE), (SYSTEM, PLAIN), flags):
        swap, poll, fence = flags[flag]
        result = HANGS if flag == "workgroup" else FRESH if fence or data == SYSTEM else STALE
        release, acquire = ((f"buffer_wbl2 {fence}", *DRAIN), (f"buffer_inv {fence}",)) if fence else (DRAIN, ())
        cells.append(message(named("flag", placement, data, flag), result, placement, data, data, release, acquire,
                             raise_flag(1, swap), await_flag(1, poll)))
    return cells


def last_arriver(placement, store, fenced, load, result):
    """Each of four workgroups stores a part, and counts itself. The last to do so adds the parts up."""
    part = 4 * ARRIVAL_THREADS
    code = [
        f"s_cmp_ge_u32 s2, {ARRIVALS}", "s_cbranch_scc1 .Lend",
        "v_readfirstlane_b32 s3, v0", "v_lshlrev_b32 v2, 2, v0", f"s_mul_i32 s10, s2, {part}", "v_add_u32 v1, s10, v2",
        f"v_add_u32 v3, {NEW}, v0", "v_mov_b32 v4, 0", "v_mov_b32 v5, 1", "s_waitcnt lgkmcnt(0)",
        f"global_store_dword v1, v3, s[4:5] {store}", *DRAIN, "s_barrier",
        "s_cmp_lg_u32 s3, 0", "s_cbranch_scc1 .Lcounted",
        "s_mov_b64 exec, 1", *(RELEASE if fenced else ()), "global_atomic_add v6, v4, v5, s[6:7] sc0", *DRAIN, *(ACQUIRE if fenced else ()),
        "ds_write_b32 v4, v6", "s_mov_b64 exec, -1",
        ".Lcounted:", "s_waitcnt lgkmcnt(0)", "s_barrier", "ds_read_b32 v6, v4", "s_waitcnt lgkmcnt(0)",
        f"v_cmp_ne_u32 vcc, {ARRIVALS - 1}, v6", "s_cbranch_vccnz .Lend",
        *(f"global_load_dword v{8 + group}, v2, s[4:5] offset:{part * group} {load}" for group in range(ARRIVALS)), *DRAIN,
        "v_add3_u32 v8, v8, v9, v10", "v_add_u32 v8, v8, v11", "global_store_dword v2, v8, s[8:9]",
        ".Lend:", "s_endpgm",
    ]
    sums = [ARRIVALS * (NEW + thread) for thread in range(ARRIVAL_THREADS)]
    name = named("arrive", placement, store, "fenced" if fenced else "relaxed", load)
    return Cell(name, result, code, ARRIVALS, ARRIVAL_THREADS, sums, placement == SAME_DIE)


def last_arrivers():
    """An arrival at workgroup scope, of any order, is the same code as a relaxed one at device scope. So ten rows make seven kernels."""
    return [
        last_arriver(SAME_DIE, PLAIN, False, SYSTEM, FRESH),
        last_arriver(SAME_DIE, PLAIN, False, STREAMING, FRESH_BY_NT),
        last_arriver(SAME_DIE, SYSTEM, False, SYSTEM, FRESH),
        last_arriver(SAME_DIE, PLAIN, True, PLAIN, FRESH),
        last_arriver(OTHER_DIE, SYSTEM, False, SYSTEM, FRESH),
        last_arriver(OTHER_DIE, PLAIN, True, PLAIN, FRESH),
        last_arriver(OTHER_DIE, PLAIN, False, SYSTEM, STALE),
    ]
