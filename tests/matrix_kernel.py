"""Makes a kernel that runs matrix instructions, each on registers of its own from memory, and gives their results."""
import numpy as np

from black_box import target

# Where the operands go. D is written over C.
FIRST_REGISTERS = {"x": 4, "y": 6, "a": 16, "b": 32, "c": 64}


def pack(codes, bits):
    """From codes by [item, lane] to words by [register, lane]."""
    codes = np.asarray(codes).astype(np.uint64)
    stream = (codes.T[:, :, None] >> np.arange(bits, dtype=np.uint64) & np.uint64(1)).reshape(codes.shape[1], -1)
    stream = np.pad(stream.astype(np.uint8), ((0, 0), (0, -stream.shape[1] % 32)))
    return np.ascontiguousarray(np.packbits(stream, axis=1, bitorder="little")).view("<u4").T


def register_range(bank, first, count):
    return f"{bank}{first}" if count == 1 else f"{bank}[{first}:{first + count - 1}]"


def instruction_lines(gpu, statement, operands, first_row, lanes):
    """`statement` has {a}, {b}, {c}, {x} and {y} for its operands."""
    lines = []
    for name, words in operands.items():
        for index in range(len(words)):
            lines += [f"v_or_b32 v1, {first_row * lanes * 4}, v0", f"global_load_dword v{FIRST_REGISTERS[name] + index}, v1, s[4:5]"]
            first_row += 1
    lines.append("s_wait_loadcnt 0" if gpu.startswith("gfx12") else "s_waitcnt vmcnt(0)")
    sums = range(FIRST_REGISTERS["c"], FIRST_REGISTERS["c"] + len(operands["c"]))
    banks = {"c": "a"} if gpu == "gfx908" else {}
    names = {name: register_range(banks.get(name, "v"), FIRST_REGISTERS[name], len(words)) for name, words in operands.items()}
    lines += [f"v_accvgpr_write_b32 a{reg}, v{reg}" for reg in sums if banks]
    lines.append(statement.format(**names))
    lines += [f"v_accvgpr_read_b32 v{reg}, a{reg}" for reg in sums if banks]
    for row, reg in enumerate(sums, first_row - len(sums)):
        lines += [f"v_or_b32 v1, {row * lanes * 4}, v0", f"global_store_dword v1, v{reg}, s[4:5]"]
    return lines


def kernel_text(gpu, lanes, lines):
    body = "\n".join(lines)
    extra = {"gfx908": "", "gfx1250": ".amdhsa_wavefront_size32 1"}.get(
        gpu, ".amdhsa_accum_offset 96" if gpu.startswith("gfx9") else f".amdhsa_wavefront_size32 {int(lanes == 32)}")
    return f"""{target(gpu)}.text
k:
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  {"s_wait_kmcnt 0" if gpu.startswith("gfx12") else "s_waitcnt lgkmcnt(0)"}
{body}
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_next_free_vgpr 96
  .amdhsa_next_free_sgpr 16
  {extra}
.end_amdhsa_kernel
"""


def run_instructions(test, gpu, lanes, instructions, status=0):
    """Takes pairs of a statement and its operands' words, and gives the words of each D."""
    lines, rows, places = [], [], []
    for statement, operands in instructions:
        operands = {name: operands[name] for name in FIRST_REGISTERS if name in operands}
        lines += instruction_lines(gpu, statement, operands, len(rows), lanes)
        rows += [row for words in operands.values() for row in words]
        places.append(slice(len(rows) - len(operands["c"]), len(rows)))
    test.write("matrix.s", kernel_text(gpu, lanes, lines))
    np.save(test.folder / "in.npy", np.array(rows, np.uint32))
    test.last_run = test.run_tool(status, "run", "matrix.s", "--workgroup-size", str(lanes), "--grid", "1", "--buffer", "0=in.npy",
                                  "--save", "0=out.npy")
    words = np.load(test.folder / "out.npy")
    return [words[place] for place in places]
