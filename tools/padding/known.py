"""The differences between LLVM 22 and wavecnt that are meant. Each is matched as narrowly as its reason allows."""
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from .comparison import Difference, Result, cures, states
from .templates import GFX6_7, GFX9, GFX10, GFX11, GFX90A, GFX120, GFX125, GFX942, TO_GFX9

LLVM = (Difference.LLVM_ONLY, Difference.LLVM_MORE)
WAVECNT = (Difference.WAVECNT_ONLY, Difference.WAVECNT_MORE)
VMEM = "(t?buffer|flat|global|scratch|image)_"
TO_LDS = r"(buffer|global)_load.*lds|tensor_load"
MFMA = "v_s?mfma"
WMMA = "v_s?wmma"
OVERLAP = r"\w+ (exact|partial)"
GFX8_9 = f"gfx8..|{GFX9}"
PARAM_LOADS = f"({GFX11}|{GFX120})(:wave64)?"


@dataclass(frozen=True)
class Known:
    """The strings are patterns. `first` and `second` match the start of a template, and `hazards` each finding that LLVM leaves.

    `link` matches the start of "None", or of a text such as "RAW partial v d>c": dependence, overlap, file and the operands' names.
    """
    name: str
    reason: str
    differences: tuple[Difference, ...]
    targets: str
    first: str = ""
    second: str = ""
    link: str = ""
    hazards: str = ".*"
    condition: Callable[[Result], bool] = lambda _: True

    @property
    def stricter(self) -> str:
        return "LLVM" if self.differences == LLVM else "wavecnt"

    def matches(self, result: Result) -> bool:
        case = result.case
        return bool(result.difference in self.differences and re.fullmatch(self.targets, case.target)
                    and re.match(self.first, case.first.text) and re.match(self.second, case.second.text)
                    and re.match(self.link, str(case.link))
                    and all(re.fullmatch(self.hazards, finding.hazard) for finding in result.findings_once_padded or result.findings)
                    and self.condition(result))


def distance(result: Result) -> int:
    """The wait states that LLVM leaves between the two templates."""
    return sum(states([line]) or 1 for line in result.case.fillers + result.padding)


def in_place(result: Result) -> bool:
    """The second MFMA accumulates onto exactly the result of the first."""
    second = result.unpadded[-1].split(", ")
    accumulator = second[0].split()[1] if "smfmac" in second[0] else second[3].split()[0]
    return accumulator == result.unpadded[0].split()[1].rstrip(",")


def changes_opcode_in_place(result: Result) -> bool:
    def operation(line: str) -> str:
        return re.sub(r" .*?(?= cbsz|$)", "", line, count=1)

    return in_place(result) and operation(result.unpadded[0]) != operation(result.unpadded[-1])


def writes_one_agpr_twice(result: Result) -> bool:
    return any(line.split()[:2] == result.unpadded[-1].split()[:2] for line in result.unpadded[:-1])


def lacks_what_gfx950_adds(result: Result) -> bool:
    first, lacking = result.case.first.text, states(cures(result.findings_once_padded))
    if "f64" in first:
        return "16x16" in first and distance(result) + (lacking or 0) in (17, 19)
    return lacking == 1 and ("4x4x4" not in first or result.findings[0].hazard == "mfma-to-accumulator")


def valus_between(result: Result) -> int:
    return sum(line.startswith("v_") for line in result.unpadded[1:-1])


def has_newer_wmma_distance(result: Result) -> bool:
    """wavecnt asks for just what newer LLVM does."""
    first = result.case.first.text
    short = re.search("x64_fp8|FMT_FP4", first)
    if result.case.target == "gfx1251":
        slots = 16 if re.match(r"v_wmma_\w+x128|\w+_iu8", first) and not short else 8
    else:
        slots = 1 if short else (8 if "iu8" in first else 4) // (2 if "swmmac" in first else 1)
    return result.asked == max(0, slots + bool(re.match(WMMA, result.case.second.text)) - valus_between(result))


def scalars(operands: str) -> set[int]:
    """The SGPRs that are named, with VCC as 106 and 107."""
    found = {number for first, last in re.findall(r"\bs\[?(\d+):?(\d*)", operands) for number in range(int(first), int(last or first) + 1)}
    return found | {number for number, name in ((106, r"vcc(_lo)?\b"), (107, r"vcc(_hi)?\b")) if re.search(name, operands)}


def written_and_read(line: str) -> tuple[set[int], set[int]]:
    """Of a line that marks its written operands with =."""
    line = re.sub(r"^(v_cmp_\w+ |v_add\w+ \S+ )vcc", r"\1=vcc", line) + (" vcc" if "div_fmas" in line else "")
    return scalars(" ".join(re.findall(r"=\S+", line))), scalars(re.sub(r"=\S+", "", line))


def mask_has_no_reader(result: Result) -> bool:
    """The last instruction does not read what the one before the fillers wrote, or is not of a unit that can be too early."""
    lines = result.case.lines()
    writer, reader = lines[-2 - len(result.case.fillers)], lines[-1]
    if not all(re.fullmatch(r"s_waitcnt_depctr( depctr_(sa_sdst|va_sdst|va_vcc)\(0\))+", line) for line in result.padding):
        return False
    at_risk = reader.startswith("v_") or (writer.startswith("s_") and re.match(r"s_(?!\w*load)", reader))
    return not (";" in result.case.first.text and at_risk and written_and_read(writer)[0] & written_and_read(reader)[1])


def is_unconditional(result: Result) -> bool:
    """wavecnt's cures are LLVM's, less those before an s_getreg with no ALU instruction or an s_setreg with no VALU before it."""
    spare = []
    for at, line in enumerate(result.unpadded):
        earlier = result.unpadded[:at]
        if re.match(r"s_getreg.*(STATUS|STATE_PRIV|EXCP_FLAG)", line) and not any(re.match("v_|s_mov|s_and", one) for one in earlier):
            spare += ["s_wait_alu"]
        if "MODE, 0, 1)" in line:
            last_two = ["v_nop", "v_nop", *(one for one in earlier if one.startswith("v_"))][-2:]
            spare += list(takewhile("v_nop".__eq__, reversed(last_two)))
    return sorted(line.split()[0] for line in result.padding) == sorted(line.split()[0] for line in spare + cures(result.findings))


PADS_MORE_THAN_NEEDED = [
    Known("dpp-other-operand", "LLVM pads every VGPR of a DPP instruction. ACO pads only the one that is permuted.",
          LLVM, GFX8_9, second=r"\w+_dpp", link=rf"(?!WAR){OVERLAP} v \w+>(old|other)", condition=lambda result: distance(result) <= 2),
    Known("load-to-dpp", "LLVM pads DPP after any write of its source. A load's result needs a counter wait, which is another rule.",
          LLVM, GFX8_9, first=f"{VMEM}|ds_", second=r"\w+_dpp", link=r"RAW \w+ v \w+>permuted"),
    Known("exec-to-memory", "LLVM counts EXEC among the SGPRs that a memory instruction reads. ACO does not.",
          LLVM, GFX8_9, first=r"v_cmpx|v_cmp\w+ =EXEC", second=VMEM, link=r"(?!RAW (exact|partial) s)"),
    Known("salu-rewrite", "A SALU has replaced the value that the VALU wrote, and LLVM looks past it.",
          LLVM, TO_GFX9, first=r"v_readfirstlane_b32 %S.x, %v; s_mov_b32 %S.x", link=rf"{OVERLAP} s x>(?!descriptor)"),
    Known("accvgpr-write-twice", "On gfx908 LLVM spaces two v_accvgpr_write of one register, as if the second read it. Nothing else does.",
          LLVM, "gfx908", second="v_accvgpr_write", condition=writes_one_agpr_twice),
    Known("other-half-of-scratch-base", "LLVM pairs each half of the scratch base with s102 or s103, and wavecnt takes it whole.",
          WAVECNT, GFX125, hazards="scratch-base-forwarding",
          condition=lambda result: bool(re.search("s102.*base_hi|s103.*base_lo", " ".join(result.unpadded)))),
    Known("carry-in", "LLVM pads a carry-in like any SGPR source. The CDNA manuals ask for nothing.",
          LLVM, GFX942, first="v_", second="v_addc", condition=lambda result: bool(
              scalars(result.unpadded[-1].split()[-1]) & scalars(result.unpadded[0])) and states(result.padding) in (1, 2)),
    Known("other-half-of-vcc", "LLVM takes VCC as one register, and here one half is written and the other read.",
          LLVM, f"{GFX942}|{GFX120}", first=r"v_readfirstlane_b32 =vcc_lo|v_add_co_ci_u32 |v_cndmask_b32 .*;",
          second="v_mov_b32 %V, vcc_hi"),
    Known("packed-as-partial", "LLVM 22 mistakes op_sel_hi of a packed instruction for a write of the high half. Newer LLVM does not.",
          LLVM, GFX942, first="v_pk_|v_dot2_", second=f"v_(?!read)|{TO_LDS}", link=f"{OVERLAP} v",
          condition=lambda result: distance(result) == 1),
    Known("to-lds-as-valu", "LLVM flags a direct load to LDS as a VALU, so pads it for forwarding between VALUs.",
          LLVM, f"{GFX942}|{GFX125}", first=r"v_(exp|rcp|sqrt|tanh|s_exp|cvt|fma_f16|fma_mixhi|\w+_sdwa|s?wmma)", second=TO_LDS,
          link=f"(?=RAW){OVERLAP}"),
    Known("to-lds-as-store", "LLVM ends a run of loads before anything that may store, and a direct load stores to LDS. "
          "It changes nothing that a replayed load of memory reads.",
          LLVM, GFX9, first=rf"{VMEM}(?!.*%V\.x)", second=TO_LDS, link="None", condition=lambda result: distance(result) == 1),
    Known("mask-without-reader", "LLVM waits after each write of a mask, and does not look for an ALU instruction that reads it.",
          LLVM, f"{GFX11}:wave64", first=r"v_cndmask|v_add_co_ci|v_div_fmas", condition=mask_has_no_reader),
    Known("old-scalar-write", "Ten SALUs have issued since the write, so it has landed. LLVM does not count them.",
          LLVM, GFX120, first=".*; s_mov_b32", condition=lambda result: result.padding == ("s_wait_alu depctr_sa_sdst(0)",)
          and sum(filler.startswith("s_mov") for filler in result.case.fillers) >= 10),
    Known("unrelated-trans", "LLVM makes a parameter load wait for any recent transcendental, even one that has other registers.",
          LLVM, PARAM_LOADS, first="v_(exp|rcp|sqrt|s_exp)", second=r"l?ds_(param|direct)_load",
          condition=lambda result: not result.case.link or "; v_exp" in result.case.first.text and valus_between(result) >= 15),
    Known("load-to-param-load", "A parameter load overwrites a load's result. That needs a counter wait, which is another rule.",
          LLVM, PARAM_LOADS, first=f"{VMEM}|ds_", second=r"l?ds_(param|direct)_load", link="WAW",
          condition=lambda result: "%V.x" not in result.case.first.text),
    Known("scalar-run-on-xcnt", "One scalar load writes what another reads. That needs a wait on kmcnt or xcnt, which is another rule.",
          LLVM, GFX125, first=r"s_\w*load", second=r"s_\w*load", link=f"(?!WAW){OVERLAP}",
          condition=lambda result: not set.intersection(*written_and_read(result.case.lines()[-1]))),
    Known("nothing-in-flight", "LLVM pads every read of a status register and write of MODE, and here nothing before needs it.",
          LLVM, GFX125, condition=is_unconditional),
    Known("v_nop-after-cmpx", "From gfx11 ACO parts v_cmpx from v_permlane with v_nop, and LLVM with a move. Either is accepted.",
          LLVM, r"gfx1[12].*", first="v_cmpx.*; v_nop", second="v_permlane"),
]

FIXED_SINCE = [
    Known("mixed-chain", "An MFMA accumulates in place onto another opcode's result. Only newer LLVM pads that as an overlap.",
          WAVECNT, GFX942, MFMA, MFMA, hazards="mfma-to-accumulator|mfma-mixed-chain(-margin)?", condition=changes_opcode_in_place),
    Known("twentieth-state", "LLVM 22 looks back 19 wait states, and gfx950's longest MFMAs need 20. Newer LLVM looks back 20.",
          WAVECNT, "gfx950", r"v_mfma\w+(32x32x4i8|32x32x64_f8f6f4(?!.*cbsz))", hazards="mfma-result|mfma-to-factor",
          condition=lambda result: not result.padding and result.asked == 1),
    Known("mix-writes-half", "v_fma_mixlo and v_fma_mixhi write half a VGPR. LLVM 22 misses that, and newer LLVM pads it.",
          WAVECNT, GFX942, "v_fma_mix(lo|hi)_f16(?!.*op_sel_hi)", hazards="(partial|low)-write-forwarding"),
    Known("wide-store-with-offset", "A wide buffer store with an SGPR offset needs one wait state, which newer LLVM gives it.",
          WAVECNT, GFX942, r"buffer_store_dwordx4 .*%s.offset", hazards="wide-store-data", condition=lambda result: result.asked == 1),
    Known("dual-source-parity", "Newer LLVM and ACO no longer form a VOPD whose halves read VGPRs of one parity in one position.",
          WAVECNT, GFX11, second=r"v_dual.*%v\+0.* :: .*%v\+2", hazards="dual-source-parity"),
    Known("short-wmma", "Newer LLVM has shorter latencies for the FP8 16x16x64 and the F8F6F4 WMMAs, and pads them less.",
          LLVM, "gfx1250", r"v_wmma.*(x64_fp8|f8f6f4)", "v_", OVERLAP, "wmma-overlap-.*", has_newer_wmma_distance),
    Known("slow-wmma", "LLVM 22 gives gfx1251 the distances of gfx1250, and newer LLVM longer ones.",
          WAVECNT, "gfx1251", WMMA, "v_", OVERLAP, "wmma-overlap-(factor|result|source)", has_newer_wmma_distance),
    Known("trans-beside-wmma", "LLVM 22 does not pad a transcendental after a WMMA, and newer LLVM does.",
          WAVECNT, "gfx1250", WMMA, "v_(exp|rcp|sqrt|tanh)", OVERLAP, "wmma-overlap-(result|source)", has_newer_wmma_distance),
    Known("overlooked-result", "LLVM 22 overlooks the results of a VOPD and the second of a swap. Newer LLVM sees them.",
          WAVECNT, GFX125, second=r"v_dual|v_\w*swap", link="WA[RW]", hazards="trans-overlap-source|wmma-overlap-(result|source)",
          condition=lambda result: "v_dual" in result.case.second.text or bool(re.match("WAR.*>1", str(result.case.link)))),
    Known("scalar-result", "LLVM parts a transcendental from v_readfirstlane over its SGPR, but not from a compare or a carry.",
          WAVECNT, GFX125, second="v_cmp|v_add_co", link=r"WAR \w+ s", hazards="trans-overlap-source"),
    Known("tensor-drain", "Newer LLVM limits the tensor operations in flight.", WAVECNT, GFX125, "tensor", "tensor",
          hazards="tensor-drain"),
    Known("perm-pk16", "Newer LLVM restricts what follows v_perm_pk16.",
          WAVECNT, GFX125, "v_perm_pk16", hazards="after-perm-pk16"),
]

NOT_IN_LLVM = [
    Known("wmma-accumulator", "A VALU overwrites the C of a running WMMA. A report against LLVM shows wrong results.",
          WAVECNT, GFX125, WMMA, "v_", r"WAR \w+ v c>", "wmma-overlap-accumulator", has_newer_wmma_distance),
    Known("set-mode-field", "LLVM takes the whole operand of s_setreg for the register's number, so pads only MODE's bit 0.",
          WAVECNT, GFX125, second=r"s_setreg_b32 hwreg\(1, 0, 4", hazards="valu-to-set-mode"),
    Known("generic-as-gfx950", "Code for gfx9-4-generic also runs on gfx950, whose MFMAs take longer. LLVM pads it as for gfx942.",
          WAVECNT, "gfx9-4-generic", r"v_s?mfma(?!_f32_\w+f32 )", hazards="mfma-(result|to-factor|to-accumulator)",
          condition=lacks_what_gfx950_adds),
    Known("dot-to-mfma", "The CDNA manuals ask for 3 wait states before another opcode uses a dot product. LLVM exempts MFMAs.",
          WAVECNT, GFX90A, "v_dot", MFMA, OVERLAP, "dot-result"),
    Known("sgemm-to-xdl", "The CDNA3 manual spaces an XDL that accumulates onto an f32 MFMA's result, and LLVM does not.",
          WAVECNT, GFX942, r"v_mfma_f32_\w+\df32 ", MFMA, OVERLAP, "sgemm-to-xdl-accumulator"),
    Known("preserved-bits", "An SDWA that preserves the rest of its result reads it, and LLVM looks only at explicit sources.",
          WAVECNT, GFX942, "v_(exp|rcp|sqrt|mfma_f64)", ".*UNUSED_PRESERVE", "WAW", "trans-forwarding|mfma-result"),
    Known("accvgpr-to-m0-reader", "Once LLVM has checked a memory instruction for M0, it skips the check for accvgpr moves.",
          WAVECNT, "gfx908", second=f"ds_write_addtid|.* gds|{TO_LDS}", link="RAW", hazards="accvgpr-(read-to-memory|move-between)"),
    Known("vskip", "The CDNA manuals and ACO ask for two wait states after an s_setreg of the vskip bit.",
          WAVECNT, TO_GFX9, r"s_setreg_b32 hwreg\(1, 28", hazards="setreg-vskip-to-vector"),
    Known("wide-store-to-load", "The CDNA manuals ask for a wait state before any write of a wide store's data. LLVM pads only a VALU.",
          WAVECNT, TO_GFX9, second=f"{VMEM}|ds_", link=r"WAR \w+ . data>", hazards="wide-store-data-to-load"),
    Known("aco-before-gfx8", "ACO pads these on gfx6 and gfx7, and LLVM from gfx8 or never.",
          WAVECNT, GFX6_7, hazards="valu-sgpr-to-vmem|m0-to-message|interpolation-to-readlane"),
    Known("aco-nsa", "Only ACO pads an NSA image instruction after v_writelane or a write of EXEC.",
          WAVECNT, GFX10, "v_writelane|s_mov_b64 =exec|s_and_saveexec", r"image.*\[", hazards="(writelane|exec)-to-nsa"),
    Known("saveexec", "s_and_saveexec overwrites the EXEC that a memory instruction reads, and LLVM looks only at explicit results.",
          WAVECNT, "gfx1010", second="s_and_saveexec", link="None", hazards="vmem-to-scalar-write"),
    Known("to-lds-reads-exec", "LLVM flags a direct load to LDS as a VALU, so misses that another unit reads EXEC.",
          WAVECNT, "gfx1010", TO_LDS, hazards="exec-read-to-vector-write"),
]

KNOWN = PADS_MORE_THAN_NEEDED + FIXED_SINCE + NOT_IN_LLVM


def explain(result: Result) -> Known | None:
    return next((known for known in KNOWN if known.matches(result)), None)
