"""Random integer expressions that mean the same in C on the host and in OpenCL C on each family."""

GPUS = ["gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1030 -mwavefrontsize64", "gfx1100",
        "gfx1100 -mwavefrontsize64", "gfx1151", "gfx1200", "gfx1250"]
BITS = {"u8": 8, "i8": 8, "u16": 16, "i16": 16, "u32": 32, "i32": 32, "u64": 64, "i64": 64}
PRELUDE = """
typedef unsigned char u8; typedef signed char i8; typedef unsigned short u16; typedef short i16;
typedef unsigned u32; typedef int i32; typedef unsigned long u64; typedef long i64;
"""


class Expressions:
    """Each has no undefined behaviour, and is a u64 whatever type its operation has."""

    def __init__(self, choices, variables=("t", "t", "t", "a", "b", "c", "w")):
        self.choices = choices
        self.variables = variables
        self.lines = []

    def leaf(self):
        pick = self.choices.choice
        number = pick([self.choices.randrange(70), 1 << self.choices.randrange(32), self.choices.getrandbits(pick([8, 16, 24, 32, 64]))])
        return pick([*self.variables, f"{number}ul", f"{number}ul"])

    def make(self, depth):
        if depth == 0 or self.choices.random() < 0.1:
            return self.leaf()
        kind = self.choices.choice(["u32"] * 6 + ["i32"] * 3 + list(BITS))
        x, y = (f"({kind}){self.make(depth - 1)}" for _ in range(2))
        wide = "u64" if BITS[kind] == 64 else "u32"
        last = BITS[kind] - 1
        forms = [f"({wide}){x} {operator} ({wide}){y}" for operator in "+-*&|^++*"]
        forms += [f"({y} == 0 || {y} == ({kind})-1 ? {x} : {x} {operator} {y})" for operator in "/%"]
        forms += [f"{x} {operator} ({kind}){self.choices.randrange(2, 127)}" for operator in "/%"]
        forms += [f"({wide}){x} << ({y} & {last})", f"{x} >> ({y} & {last})", f"{x} >> {self.choices.randrange(last)}",
                  f"({wide}){x} << {self.choices.randrange(last)}", f"({x} < {y} ? {x} : {y})", f"({x} > {y} ? {x} : {y})",
                  f"({x} {self.choices.choice(['<', '<=', '==', '!=', '>'])} {y} ? {self.leaf()} : {self.leaf()})",
                  f"~({wide}){x}", f"__builtin_popcount({x})", f"__builtin_clz((u32){x} | 1)", f"__builtin_ctz((u32){x} | 1u << 31)",
                  f"__builtin_bswap32({x})", f"__builtin_bitreverse32({x})", f"__builtin_rotateleft32({x}, {y})",
                  f"(u64)(u32){x} * (u32){y} >> 32", f"({x} & 0xffffffu) * ({y} & 0xffffffu)",
                  f"({kind})__builtin_elementwise_add_sat(({wide}){x}, ({wide}){y})"]
        name = f"v{len(self.lines)}"
        self.lines.append(f"u64 {name} = ({kind})({self.choices.choice(forms)});")
        return name
