"""Has LLVM pad instructions. llvm-mc gives each one's opcode and operands, from which its MIR is written for llc."""
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# The assembler's opcodes name an encoding, and the code generator's do not.
PSEUDO_OPCODES = [
    (r"^(V_MFMA.*)_gfx9\w\w_vcd$", r"\1_vgprcd_e64"),
    (r"^(V_S?MFMA.*?)(_gfx9\w\w(_acd)?|_vi)$", r"\1_e64"),
    (r"^V_ADD_U32(_e\d\d)_vi$|^V_ADD_I32(_e\d\d)_gfx6_gfx7$", r"V_ADD_CO_U32\1\2"),
    (r"^(?!IMAGE|V_DUAL)(.*?)(_(gfx\d+a?|vi|si|ci))+$", r"\1"),
    (r"^V_(ADDC_CO|ADD_CO_CI)_", "V_ADDC_"),
    (r"^V_ADD_F64_e32", "V_ADD_F64_pseudo_e32"),
    (r"^(V_(READ|WRITE)LANE_B32)_e64", r"\1"),
    (r"^(V_(MAD_U64_U32|ADD_F64|FMA_F\d\d|DIV_\w+_F\d\d|ACCVGPR_(READ|WRITE)_B32|CVT_\w+_F32|PERM(?!LANE64)\w+_(B32|U4)))$", r"\1_e64"),
    (r"^V_FMA_F16_e64", "V_FMA_F16_gfx9_e64"),
    (r"^(S_\w*LOAD)_B32", r"\1_DWORD"),
    (r"^(S_\w*LOAD)_B64", r"\1_DWORDX2"),
]
# Operands that the assembler does not show. llc refuses an instruction that lacks one.
IMPLICIT = [
    (r"V_(ADDC|ADD_CO|CMP_).*_e32|V_CMPX(?!.*nosdst).*_e32", "implicit-def $vcc"),
    (r"V_CMPX|S_AND_SAVEEXEC", "implicit-def $exec"),
    (r"S_AND_", "implicit-def $scc"),
    (r"S_SETREG|S_DENORM", "implicit-def $mode"),
    (r".*ASYNC", "implicit-def $asynccnt, implicit $asynccnt"),
    (r"TENSOR", "implicit-def $tensorcnt, implicit $tensorcnt"),
    (r"S_[GS]ETREG|S_DENORM|V_.*(F16|F32|F64|MFMA)", "implicit $mode"),
    (r"V_(ADDC|CNDMASK).*_e32|V_DIV_FMAS", "implicit $vcc"),
    (r"S_SENDMSG|S_TTRACE|S_MOVREL|V_INTERP|DS_(?!.*_gfx9|BPERM|ATOMIC_ASYNC)|LDS_|(BUFFER|GLOBAL)_(?!.*ASYNC).*_LDS", "implicit $m0"),
    (r"(?!S_|V_(READ|WRITE)LANE)|S_SENDMSG|S_AND_SAVEEXEC", "implicit $exec"),
    (r"FLAT_|SCRATCH_", "implicit $flat_scr"),
]
OPERAND = re.compile(r"<MCOperand (\w+):([-\w]*)>")
CASES_IN_A_FUNCTION = 200


class Refused(Exception):
    """A tool does not take the generated code, or does not give it back."""


@dataclass(frozen=True)
class Instruction:
    assembly: str
    mir: str


def run(command: Sequence[str], text: str, statuses: Sequence[int] = (0,)) -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode not in statuses:
        raise Refused(f"{' '.join(command)}: {done.stderr[:4000]}")
    return done.stdout


def target_options(target: str) -> list[str]:
    gpu, _, wave64 = target.partition(":")
    return [f"--mcpu={gpu}", *(["--mattr=+wavefrontsize64"] if wave64 else [])]


def opcode_of(target: str, line: str, opcode: str) -> str:
    for pattern, replacement in PSEUDO_OPCODES:
        opcode = re.sub(pattern, replacement, opcode)
    if re.match(r"DS_(READ|WRITE)_B\d+$", opcode) and re.match("gfx1" if "gds" in line else "gfx[19]", target):
        return opcode + "_gfx9"  # It does not read M0 unless told to.
    if opcode.startswith("V_CMPX") and target.startswith("gfx1"):
        return opcode[:-4] + "_nosdst" + opcode[-4:]
    if opcode.startswith("V_WMMA") and line.count(line.split()[1].strip("=,")) == 1:
        return opcode.replace("twoaddr", "threeaddr")
    return opcode


def mir_of(target: str, line: str, opcode: str, operands: list[tuple[str, str]]) -> str:
    words = ["$" + re.sub("_(ci|vi|gfx9plus|gfxpre11|gfx11plus)$", "", value.lower() or "noreg") if kind == "Reg" else value
             for kind, value in operands]
    # The assembler has a few operands more or fewer than the code generator.
    if opcode.startswith("BUFFER_ATOMIC"):
        words.pop()
    elif opcode.endswith("_dpp") and target.startswith("gfx1"):
        words.pop()
    elif opcode.startswith("S_SETREG"):
        words[1] = str((int(words[1]) ^ 0x8000) - 0x8000)
    words += [operand for pattern, operand in IMPLICIT if re.match(pattern, opcode)]
    if "gds" in line and opcode.endswith("_gfx9"):
        words.append("implicit $m0")
    if "UNUSED_PRESERVE" in line:
        words.append(f"implicit {words[0]}(tied-def 0)")
    written = line.count("=")
    access = f" :: ({'store' if 'STORE' in opcode else 'load'} (s32))" if opcode.startswith("IMAGE") else ""
    return f"{', '.join(words[:written])}{' = ' if written else ''}{opcode} {', '.join(words[written:])}{access}"


def translate(target: str, lines: Iterable[str]) -> dict[str, Instruction]:
    distinct = sorted(set(lines) - {"s_branch"})
    listing = run(["llvm-mc-22", "-triple=amdgcn", "-show-inst", *target_options(target)], "\n".join(distinct).replace("=", ""))
    shown = re.findall(r"(?m)^\t(.*?)\s*; <MCInst #\d+ (\w+)(.*(?:\n +;.*)*)", listing)
    return {line: Instruction(assembly, mir_of(target, line, opcode_of(target, line, opcode), OPERAND.findall(operands)))
            for line, (assembly, opcode, operands) in zip(distinct, shown, strict=True)}


def module(cases: Sequence[Sequence[str]], known: dict[str, Instruction]) -> str:
    """A case is a block that nothing leads to, which costs llc far less than a function. The entry takes LLVM's prologue."""
    starts = range(0, len(cases), CASES_IN_A_FUNCTION)
    text = ["--- |", *(f"  define amdgpu_ps void @f{start}() {{ ret void }}" for start in starts), "..."]
    for start in starts:
        text += ["---", f"name: f{start}", "body: |", "  bb.0:", "    S_ENDPGM 1"]
        block = 0
        for case in cases[start:start + CASES_IN_A_FUNCTION]:
            block += 1
            text.append(f"  bb.{block}:")
            for line in case:
                if line == "s_branch":
                    block += 1
                    text += [f"    S_BRANCH %bb.{block}", f"  bb.{block}:"]
                else:
                    text.append("    " + known[line].mir)
            text.append("    S_ENDPGM 0")
        text.append("...")
    return "\n".join(text) + "\n"


def print_cases(target: str, mir: str, start: str) -> list[tuple[str, ...]]:
    listing = run(["llc-22", "-x=mir", "-mtriple=amdgcn", start, "-amdgpu-enable-delay-alu=0", "-asm-verbose=0",
                   *target_options(target)], mir)
    cases, lines = [], list[str]()
    for line in re.findall(r"(?m)^\t([a-z].*?) *$", listing):
        if line.startswith("s_endpgm"):
            if line == "s_endpgm":
                cases.append(tuple(lines))
            lines = []
        else:
            lines.append("s_branch" if line.startswith("s_branch") else line)
    return cases


def pad(target: str, cases: Sequence[Sequence[str]]) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Each case as assembly, before and after the hazard passes. The pass that adds counter waits comes before these."""
    known = translate(target, (line for case in cases for line in case))
    # Printing each distinct instruction once gives the unpadded code, and shows that its MIR means what its template does.
    alone = print_cases(target, module([list(known)], known), "-start-after=amdgpu-wait-sgpr-hazards")[0]
    for instruction, printed in zip(known.values(), alone, strict=True):
        if printed != instruction.assembly:
            raise Refused(f"{target}: llc prints '{printed}' for '{instruction.assembly}', given '{instruction.mir}'")
    padded = print_cases(target, module(cases, known), "-start-before=post-RA-hazard-rec")
    return [(tuple(known[line].assembly if line in known else line for line in case), after)
            for case, after in zip(cases, padded, strict=True)]
