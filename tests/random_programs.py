"""Random programs with one defined result, in C that compiles for the host and, as OpenCL C, for a GPU.

A program is some phases with a barrier between them, so the host can run each phase for one thread after another. In a
phase a thread writes only its own words of LDS, and reads the others' from the phase before. Atomics that several
threads share commute, and their results are not used. Every NaN is stored as one number.
"""
from random_expressions import PRELUDE, Expressions

THREADS = 128
INPUT_BYTES = 4096
OWN_WORDS = 24  # Of the output, for each thread. The shared counters follow them.
COUNTERS = 32
OUTPUT_WORDS = THREADS * OWN_WORDS + 2 * COUNTERS
PHASES = 3

FLOATS = {"f16": "f16", "f32": "f", "f64": ""}  # The suffixes of their builtins.
UNIFORM = ("a", "b", "c", "w")
VARYING = ("t", "s->i[0]", "s->i[1]", "s->i[2]", "s->i[3]")
ATOMICS = ("add", "sub", "and", "or", "xor", "min", "max")

COMMON = PRELUDE + f"enum {{ THREADS = {THREADS}, OWN_WORDS = {OWN_WORDS}, COUNTERS = {COUNTERS} }};" + """
typedef _Float16 f16; typedef float f32; typedef double f64;
typedef u32 u32x4 __attribute__((ext_vector_type(4)));
typedef u16 u16x2 __attribute__((ext_vector_type(2))); typedef i16 i16x2 __attribute__((ext_vector_type(2)));
typedef f16 f16x2 __attribute__((ext_vector_type(2))); typedef f32 f32x2 __attribute__((ext_vector_type(2)));
#define INLINE static inline __attribute__((always_inline))
#define AS(type, from, value) (((union { from given; type taken; }){value}).taken)
#define BITS(type, bits) \\
  INLINE bits bits_##type(type x) { return x != x ? 1 : AS(bits, type, x); } \\
  INLINE type as_##type(bits n) { type x = AS(type, bits, n); return x != x ? (type)__builtin_nanf("") : x; }
BITS(f16, u16) BITS(f32, u32) BITS(f64, u64)
typedef struct { u64 i[4]; f16 f16[2]; f32 f32[2]; f64 f64[2]; } State;
#define PARAMETERS State* s, u32* small, u32* large, u32 t, u32 a, u32 b, u32 c, u64 w, global const u8* in, \\
  global u32* own, global u32* counters, local u32* earlier, local u32* mine, local u32* tallies
#define BEGIN(s, small, large) \\
  for (u32 n = 0; n < 4; ++n) s->i[n] = ((global const u64*)in)[4 * t + n]; \\
  for (u32 n = 0; n < 2; ++n) { \\
    s->f16[n] = (i8)(s->i[n] >> 8) / 16.0f; s->f32[n] = (i32)s->i[n] / 65536.0f; s->f64[n] = (i64)s->i[n] * 0x1p-58; \\
  } \\
  for (u32 n = 0; n < 8; ++n) small[n] = t * n + a; \\
  for (u32 n = 0; n < 128; ++n) large[n] = t + n * b; \\
  for (u32 n = 0; n < 8 * THREADS; n += THREADS) lds[n + t] = (n + t) * c; \\
  if (t < COUNTERS) lds[8 * THREADS + t] = t * b;
#define ARGUMENTS(s, small, large, phase) s, small, large, t, a, b, c, w, in, out + OWN_WORDS * t, \\
  out + OWN_WORDS * THREADS, lds + (phase + 1) % 2 * 4 * THREADS, lds + phase % 2 * 4 * THREADS + 4 * t, lds + 8 * THREADS
#define END(s) \\
  for (u32 n = 0; n < 4; ++n) ((global u64*)(out + OWN_WORDS * t))[n + 4] = s->i[n]; \\
  for (u32 n = 0; n < 2; ++n) { \\
    out[OWN_WORDS * t + 16 + n] = bits_f16(s->f16[n]); out[OWN_WORDS * t + 18 + n] = bits_f32(s->f32[n]); \\
    ((global u64*)(out + OWN_WORDS * t))[10 + n] = bits_f64(s->f64[n]); \\
  } \\
  if (t < COUNTERS) out[OWN_WORDS * THREADS + COUNTERS + t] = lds[8 * THREADS + t];
"""

# The compiler may fuse an operation on floats with the narrowing of its result, and so round once. APART stops that.
FOR_GPU = """
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define APART(x) ({ float apart = x; __asm__("" : "+v"(apart)); apart; })
#define IN_BF16(x, operator, y) (float)(__bf16)((__bf16)APART(x) operator (__bf16)APART(y))
#define BARRIER __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); __builtin_amdgcn_s_barrier(); \\
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
"""
FOR_HOST = """
#include <stdio.h>
#define global
#define local
#define APART(x) (x)
static float to_bf16(float x) {
  union { float value; unsigned bits; } both = {x};
  both.bits = (both.bits + 0x7fff + (both.bits >> 16 & 1)) & 0xffff0000;
  return x != x ? x : both.value;
}
#define IN_BF16(x, operator, y) to_bf16(to_bf16(x) operator to_bf16(y))
""" + "".join(f"#define __builtin_{name}f16(...) (f16)__builtin_{name}(__VA_ARGS__)\n"
              for name in ("fma", "sqrt", "ldexp", "floor", "ceil", "trunc", "rint", "fmin", "fmax"))


class Statements:
    def __init__(self, choices, callees):
        self.choices = choices
        self.pick = choices.choice
        self.callees = callees
        self.expressions = None
        self.variables = None

    def begin(self):
        """A fifth of the statements are the same in every lane, and go to the scalar unit."""
        self.variables = UNIFORM if self.choices.random() < 0.2 else VARYING + self.pick([(), UNIFORM])
        self.expressions = Expressions(self.choices, self.variables)

    def block(self, text):
        return "{ " + " ".join(self.expressions.lines) + f" {text} }}\n"

    def integer(self, depth=1):
        return self.expressions.make(depth)

    def named(self, kind, text):
        name = f"v{len(self.expressions.lines)}"
        self.expressions.lines.append(f"{kind} {name} = {text};")
        return name

    def float_leaf(self, kind):
        constant = self.pick(["0.5", "-1.0", "2.0", "4.0", "0.0", repr(round(self.choices.uniform(-9, 9), 3))])
        forms = [f"({kind}){constant}", f"({kind})({self.pick(['i8', 'u8', 'i16'])}){self.integer(0)}",
                 f"as_{kind}({self.integer(0)} * 0x9e3779b97f4a7c15ul)"]
        return self.pick(forms + ([] if self.variables == UNIFORM else [f"s->{kind}[0]", f"s->{kind}[1]"] * 2))

    def float(self, kind, depth):
        if depth == 0:
            return self.named(kind, self.float_leaf(kind))
        x, y, z = (self.float(kind, self.choices.randrange(depth)) for _ in range(3))
        suffix = FLOATS[kind]
        other_kind = self.pick([other for other in FLOATS if other != kind])
        other = self.float(other_kind, self.choices.randrange(depth))
        forms = [f"{x} {operator} {y}" for operator in "+-*/+*/"]
        forms += [f"__builtin_{name}{suffix}({x})" for name in ("floor", "ceil", "trunc", "rint", "fabs")]
        # Either zero may be the lesser of the two, and the sum makes both +0.
        forms += [f"__builtin_{name}{suffix}({x}, {y}) + ({kind})0" for name in ("fmin", "fmax")]
        forms += [f"-{x}", f"__builtin_fma{suffix}({x}, {y}, {z})", f"__builtin_fma{suffix}(-{x}, {y}, {z})",
                  f"__builtin_sqrt{suffix}(__builtin_fabs{suffix}({x}))", f"__builtin_sqrt{suffix}({x})",
                  f"{x} {self.pick(['<', '<=', '==', '!=', '>'])} {y} ? {z} : {x}",
                  f"__builtin_copysign{suffix}({x}, {y} == {y} ? {y} : ({kind})1)",
                  f"__builtin_ldexp{suffix}({x}, (i8){self.integer(0)} >> {self.choices.randrange(5)})",
                  f"({self.pick(['i16', 'u16', 'i32', 'u32', 'i64', 'u64'])}){self.integer()}"]
        forms += [f"APART({other})" if (kind, other_kind) == ("f16", "f32") else other] * 3
        if (kind, other_kind) == ("f32", "f16"):
            forms += [f"__builtin_fmaf({other}, {x}, {y})"] * 3
        if kind == "f32":
            forms += [f"IN_BF16({x}, {operator}, {y})" for operator in "+-*"]
        return self.named(kind, self.pick(forms))

    def from_float(self):
        kind = self.pick(list(FLOATS))
        x = self.float(kind, 2)
        to, least, most = self.pick([("i16", -3e4, 3e4), ("u16", 0, 6e4), ("i32", -2e9, 2e9), ("u32", 0, 4e9),
                                     ("i64", -9e18, 9e18), ("u64", 0, 1e19)])
        return self.pick([f"bits_{kind}({x})", f"((f64){x} >= {least} && (f64){x} <= {most} ? ({to}){x} : 7)",
                          f"__builtin_isfpclass({x}, {self.choices.randrange(256) * 4 + self.pick([0, 3])})"])

    def packed(self):
        if self.choices.random() < 0.5:
            kind = self.pick(["u16x2", "i16x2"])
            x, y = (self.named(kind, f"AS({kind}, u32, (u32){self.integer()})") for _ in range(2))
            forms = [f"__builtin_elementwise_{name}({x}, {y})" for name in ("min", "max", "add_sat", "sub_sat")]
            forms += [f"{x} {operator} {y}.yx" for operator in "+-*" if kind == "u16x2"] + [f"{x} >> ({y} & ({kind})15)"]
            return f"{self.pick(VARYING[1:])} += AS(u32, {kind}, {self.pick(forms)});"
        kind = self.pick(["f16", "f32"])
        x, y = (self.named(kind + "x2", f"{{{self.float(kind, 0)}, {self.float(kind, 0)}}}") for _ in range(2))
        result = self.named(kind + "x2", f"{self.pick(['', '-'])}{x} {self.pick('+-*')} {y}.{self.pick(['xy', 'yx', 'xx'])}")
        return f"s->i[0] += bits_{kind}({result}.x); s->{kind}[1] = {result}.y;"

    def memory(self):
        kind, size = self.pick([("u8", 1), ("i8", 1), ("u16", 2), ("i16", 2), ("u32", 4), ("u64", 8), ("u32x4", 16)])
        index, value, to = f"(u32){self.integer()}", self.integer(), self.pick(VARYING[1:])

        def at(space, base, size_in_bytes):
            return f"(({space} {kind}*){base})[{index} % {size_in_bytes // size}]"

        def load(place):
            return f"{{ u32x4 v = {place}; {to} += v.x ^ v.y * 3 ^ v.z * 5 ^ v.w * 7; }}" if size == 16 else f"{to} += {place};"

        def store(place):
            return f"{place} = (u32x4){{(u32){value}, t, a, (u32){to}}};" if size == 16 else f"{place} = {value};"

        return self.pick([load(at("global const", "in", INPUT_BYTES)), load(at("local", "earlier", 16 * THREADS)),
                          load(at("", "large", 512)), load(at("global", "own", 32)), store(at("global", "own", 32)),
                          store(at("local", "mine", 16)), store(at("local", "mine", 16)), store(at("", "large", 512)),
                          f"{to} += small[{index} % 8];", f"small[{index} % 8] = {value};"])

    def atomic(self):
        name, value, to = self.pick(ATOMICS), self.integer(), self.pick(VARYING[1:])
        space, shared, own = self.pick([("global", "counters", "own"), ("local", "tallies", "mine")])
        kind = self.pick(["u32", "i32", "u64", "i64"])
        word = f"({space} {kind}*){own} + {self.integer(0)} % 2"
        # Each operation has counters of its own.
        counter = f"{shared} + {4 * ATOMICS.index(name)} + {self.integer(0)} % 4"
        return self.pick([f"__atomic_fetch_{name}({counter}, (u32){value}, __ATOMIC_RELAXED);"] * 2 + [
            f"{to} += __atomic_fetch_{name}({word}, ({kind}){value}, __ATOMIC_RELAXED);",
            f"{to} += __atomic_exchange_n({word}, ({kind}){value}, __ATOMIC_RELAXED);",
            f"{to} += __sync_val_compare_and_swap({word}, t % 2 ? *({word}) : 5, ({kind}){value});"])

    def call(self):
        first, second = self.pick(self.callees), self.pick(self.callees)
        callee = self.pick([first, first, f"({self.integer(0)} & 2 ? {first} : {second})"])
        place = self.pick(["large", "(u32*)own", "(u32*)mine", "t & 1 ? (u32*)mine : t & 2 ? large : (u32*)own"])
        return f"{self.pick(VARYING[1:])} += {callee}({self.integer()}, {self.float('f32', 0)}, {place});"

    def simple(self):
        self.begin()
        kind = self.pick(list(FLOATS))
        forms = [lambda: f"{self.pick(VARYING[1:])} += {self.integer(2)};", self.packed, self.memory, self.memory, self.atomic,
                 lambda: f"{self.pick(VARYING[1:])} += {self.from_float()};", self.call,
                 lambda: f"s->i[1] = s->i[1] * 3 + bits_{kind}({self.float(kind, 2)});",
                 lambda: f"s->{kind}[{self.choices.randrange(2)}] = {self.float(kind, 2)};"]
        return self.block(self.pick(forms)())

    def several(self, depth):
        return "".join(self.statement(depth) for _ in range(self.choices.randrange(1, 4)))

    def statement(self, depth):
        if depth == 0 or self.choices.random() < 0.65:
            return self.simple()
        first, second = self.several(depth - 1), self.several(depth - 1)
        self.begin()
        x, n = f"(u32){self.integer()}", f"n{depth}"
        return self.block(self.pick([
            f"if ({x} % 3 == 1) {{ {first} }} else {{ {second} }}", f"if ({x} & 4) {{ {first} }} {second}",
            f"switch ({x} % 5) {{ case 0: {first} case 2: s->i[2] ^= 77; break; case 3: {second} }}",
            f"for (u32 {n} = 0; {n} < {x} % 5; ++{n}) {{ {first} if ((s->i[0] + {n}) % 7 == 0) "
            f"{self.pick(['break', 'continue', 'return'])}; {second} }}"]))


def callee(choices, name):
    expressions = Expressions(choices, ("x", "x", "p[0]", "p[3]", "bits_f32(y * 3)"))
    first, second = expressions.make(2), expressions.make(2)
    return (f"static __attribute__((noinline)) u64 {name}(u64 x, f32 y, u32* p) {{ {' '.join(expressions.lines)} "
            f"if ({first} & 1) p[x % 4] += {second}; return {first}; }}\n")


class RandomProgram:
    def __init__(self, choices, name):
        self.name = name
        callees = [f"{name}_callee{n}" for n in range(2)]
        statements = Statements(choices, callees)
        self.functions = "".join(callee(choices, each) for each in callees) + "".join(
            f"INLINE void {name}_phase{n}(PARAMETERS) {{\n{''.join(statements.statement(2) for _ in range(4))}}}\n"
            for n in range(PHASES))

    def for_gpu(self):
        phases = "".join(f"BARRIER {self.name}_phase{n}(ARGUMENTS(s, small, large, {n}));\n" for n in range(PHASES))
        return self.functions + f"""kernel __attribute__((reqd_work_group_size({THREADS}, 1, 1)))
void {self.name}(global u32* out, global const u8* in, u32 a, u32 b, u32 c, u64 w) {{
  local u32 lds[8 * THREADS + COUNTERS] __attribute__((aligned(16)));
  u32 t = __builtin_amdgcn_workitem_id_x(), small[8], large[128] __attribute__((aligned(16)));
  State state, *s = &state;
  BEGIN(s, small, large) {phases} BARRIER END(s)
}}
"""

    def for_host(self):
        each = "for (u32 t = 0; t < THREADS; ++t)"
        phases = "".join(f"{each} {self.name}_phase{n}(ARGUMENTS(s + t, small[t], large[t], {n}));\n" for n in range(PHASES))
        return self.functions + f"""void {self.name}(const u8* in, u32 a, u32 b, u32 c, u64 w) {{
  _Alignas(16) u32 out[{OUTPUT_WORDS}] = {{0}}, lds[8 * THREADS + COUNTERS], small[THREADS][8], large[THREADS][128];
  State s[THREADS];
  {each} {{ BEGIN((s + t), small[t], large[t]) }} {phases} {each} {{ END((s + t)) }}
  for (u32 n = 0; n < {OUTPUT_WORDS}; ++n) printf("%u ", out[n]);
  puts("");
}}
"""


def gpu_source(program):
    return FOR_GPU + COMMON + program.for_gpu()


def host_source(programs, data, arguments):
    """It prints a line of each program's output."""
    calls = "".join(f"{program.name}(in, {', '.join(f'{value}ul' for value in arguments)});" for program in programs)
    return (FOR_HOST + COMMON + "".join(program.for_host() for program in programs)
            + f"_Alignas(16) const u8 in[] = {{{', '.join(map(str, data))}}};\nint main() {{ {calls} }}\n")
