"""Writes odd but legal assembly from a seed."""
import random

GPUS = ("gfx90a", "gfx942", "gfx1100")
COPIES = 0x7e000300  # v_mov_b32 v0, v0


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.gpu = self.random.choice(GPUS)
        self.count = 0
        self.tail = []

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def word(self):
        """An instruction of four bytes that may use a result."""
        source, result = self.random.randint(1, 4), self.random.randint(1, 9)
        return self.random.choice([f"v_add_f32 v{result}, v{source}, v{source}", f"v_rcp_f32 v{result}, v{source}",
                                   f"v_mov_b32 v{result}, s{source + 3}", f".long {COPIES + (result << 17) + source:#x}"])

    def instruction(self):
        number = self.random.randint(1, 4)
        return self.random.choice([
            self.word(), self.word(), self.word(), f"global_load_dword v{number}, v0, s[0:1]", f"ds_read_b32 v{number}, v0",
            f"s_load_dword s{number + 3}, s[0:1], 0", f"s_waitcnt vmcnt({number - 1})", "s_waitcnt lgkmcnt(0)", "s_nop 0",
            "s_mov_b32 s9, ';'"])

    def statement(self):
        text = self.instruction()
        return self.random.choice([
            text, text, text, "\t" + text + " ; s_endpgm", f"/* s_nop 0 */ {text} // /*", f"/* a\n s_waitcnt 0\n */ {text}",
            text.replace(" ", " /* in\n it */ ", 1), f"{text} /* runs\n on */", f"{self.name('.Lhere')}: {text}"])

    def run(self, most=3):
        return [self.statement() for _ in range(self.random.randint(1, most))]

    def plain(self):
        """With no label, so that it can be expanded twice."""
        return [self.instruction() for _ in range(self.random.randint(1, 3))]

    def macro(self):
        name = self.name("macro")
        body = [*self.plain(), ".if \\flag", *self.plain(), ".endif", "v_mov_b32 v9, \\register"]
        return [f".macro {name} flag, register", *body, ".endm", f"{name} 1, v1", *self.run(), f"{name} 0 v2"]

    def conditional(self):
        return [f".if FLAG == {self.random.randint(0, 1)}", *self.run(), ".else", *self.run(), ".endif"]

    def repeat(self):
        return [f".rept {self.random.randint(0, 3)}", *self.plain(), ".endr"]

    def loop(self):
        return ["1:", *self.run(), "s_cbranch_execnz 1b"]

    def counted_branch(self):
        words = [self.word() for _ in range(self.random.randint(1, 3))]
        symbol = self.name(".Lcounted")
        branch = self.random.choice([f"s_cbranch_execz {len(words)}",
                                     f".set {symbol}, . + {4 + 4 * len(words)}\ns_cbranch_execz {symbol}",
                                     f".long {(0xbfa50000 if self.gpu == 'gfx1100' else 0xbf880000) + len(words):#x}"])
        return [branch, *words]

    def alignment(self):
        return [self.random.choice([".p2align 4", ".balign 32,,12", ".p2alignl 4, 0xbf800000", f".p2alignl 4, {COPIES + 1:#x}"])]

    def other_section(self):
        return [".pushsection .rodata", f".long {self.count}", ".popsection"]

    def subsection(self):
        there, back = self.name(".Lthere"), self.name(".Lback")
        return [f"s_cbranch_execz {there}", ".subsection 2", f"{there}:", *self.run(), f"s_branch {back}", ".subsection 0", f"{back}:"]

    def table(self):
        name = self.name(".Ltable")
        self.tail += [f"{name}:", f".long {COPIES + ((100 + self.count % 100) << 17):#x}, {COPIES + (99 << 17):#x}"]
        return name

    def address(self):
        here = self.name(".Lpc")
        between = [self.word() for _ in range(self.random.randint(0, 2))]
        offset = 4 * len(between) + 4
        table = self.table()
        low = self.random.choice([f"{table}@rel32@lo+{offset}", f"{table} - {here}", f"{table} - . + {offset - 4}", str(offset + 16)])
        return ["s_getpc_b64 s[20:21]", f"{here}:", *between, f"s_add_u32 s20, s20, {low}", "s_addc_u32 s21, s21, 0",
                f"s_load_dword s22, s[20:21], {self.random.choice([0, 4])}"]

    def long_branch(self):
        here, far = self.name(".Lpc"), self.name(".Lfar")
        return [f"s_cbranch_execz {far}_not", "s_getpc_b64 s[24:25]", f"{here}:", self.word(), f"s_add_u32 s24, s24, {far} - {here}",
                "s_addc_u32 s25, s25, 0", "s_setpc_b64 s[24:25]", f"{far}_not:", *self.run(), f"{far}:"]

    def alias(self):
        base, name = self.name(".Lbase"), self.name("alias")
        return [f"{base}:", self.word(), self.word(), f".globl {name}", f".type {name},@function", f".set {name}, {base} + 8"]

    def function(self):
        name = self.name("kernel")
        lines = [self.random.choice([".text", f'.section .text.k,"ax",@progbits,unique,{self.count}']),
                 f".globl {name}", f".type {name},@function", f"{name}:", *self.run()]
        shapes = [self.macro, self.conditional, self.repeat, self.loop, self.counted_branch, self.alignment, self.other_section,
                  self.subsection, self.address, self.long_branch, self.alias]
        for _ in range(self.random.randint(1, 4)):
            lines += self.random.choice(shapes)() + self.run()
        lines += ["s_endpgm", *self.tail]
        self.tail = []
        return lines

    def file(self):
        lines = [f'.amdgcn_target "amdgcn-amd-amdhsa--{self.gpu}"', ".set FLAG, 1"]
        for _ in range(self.random.randint(1, 2)):
            lines += self.function()
        return "\n".join(lines) + "\n"
