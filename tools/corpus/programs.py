"""Seeded generators of OpenCL and LLVM IR. The programs compute nothing useful; only their dependences matter."""
import itertools
import random
import re

PRELUDE = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define B(name) __builtin_amdgcn_##name
#define BARRIER B(fence)(__ATOMIC_RELEASE, "workgroup"); B(s_barrier)(); B(fence)(__ATOMIC_ACQUIRE, "workgroup")
typedef float float32 __attribute__((ext_vector_type(32)));
"""


def level(gpu: str) -> int:
    return int(gpu.removeprefix("gfx"), 16)


def is_cdna(gpu: str) -> bool:
    return gpu in ("gfx908", "gfx90a", "gfx942", "gfx950")


def has_graphics(gpu: str) -> bool:
    return not is_cdna(gpu) and gpu != "gfx1250"


def memory_model() -> str:
    """Every ordering at every scope, in each address space, between a plain store and a plain load."""
    scopes = {"SINGLE": "singlethread", "WVFRNT": "wavefront", "WRKGRP": "workgroup", "DEVICE": "agent", "SYSTEM": ""}
    bodies = [("global", "x = *(volatile global int*)p"), ("global", "*(volatile global int*)p = x"),
              ("local", "x = *(volatile local int*)p"), ("generic", "*(volatile int*)p = x")]
    for scope, order in itertools.product(scopes, ("RELAXED", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST")):
        tail = f"__ATOMIC_{order}, __MEMORY_SCOPE_{scope})"
        accesses = [f"x = __scoped_atomic_fetch_add(p, x, {tail}", f"__scoped_atomic_fetch_or(p, x, {tail}",
                    f"__scoped_atomic_compare_exchange_n(p, &x, 1, 0, __ATOMIC_{order}, __ATOMIC_RELAXED, "
                    f"__MEMORY_SCOPE_{scope})"]
        if order not in ("RELEASE", "ACQ_REL"):
            accesses.append(f"x = __scoped_atomic_load_n(p, {tail}")
        if order not in ("ACQUIRE", "ACQ_REL"):
            accesses.append(f"__scoped_atomic_store_n(p, x, {tail}")
        bodies += itertools.product(("global", "local", "generic"), accesses)
        if order != "RELAXED":
            bodies.append(("global", f'B(fence)(__ATOMIC_{order}, "{scopes[scope]}"); *p = x'))
    text = PRELUDE
    for number, (space, body) in enumerate(bodies):
        # A kernel cannot take a generic pointer, so those are callable functions.
        kind = "void" if space == "generic" else "kernel void"
        text += (f"{kind} f{number}({space} int* p, global int* data, int x) {{ int t = B(workitem_id_x)(); p += t;\n"
                 f"  data[t] = x; {body}; data[t + 128] = x + data[t + 64]; }}\n")
    return text


def mixed_steps(gpu: str) -> list[str]:
    """In a step, F, I, U, D and H each stand for one of several float, int, uniform, double and half2 variables."""
    steps = ["F = F * F + F", "F = B(rcpf)(F) + F", "F = B(sqrtf)(F)", "F = F / F", "F = I > I ? F : F", "I = I * I + U",
             "I = (int)F ^ I", "D = D * D + F", "F = D", "I += (long)I * I >> 32", "U = U * 3 + U", "U = table[U & 63]",
             "F += data[I]", "F = data[t + U]", "data[I] = F", "((global float4*)data)[I] = (float4)(F, F, F, F)",
             "{ float4 q = ((global float4*)data)[I]; F += q.x; F *= q.w; }", "F = shared[I & 255]", "shared[I & 255] = F",
             "BARRIER", "F += (I & 1 ? (float*)shared : (float*)data)[t]", "(U & 1 ? (float*)shared : (float*)data)[t] = F",
             "stack[I & 63] = F", "F += stack[I & 63]", "U = B(readfirstlane)(I)", "U ^= B(readlane)(I, U & 31)",
             "I = __scoped_atomic_fetch_add((global int*)data + I, I, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)",
             "F = helper(data, F, I)", "F += row[U & 15]", "row[U & 15] = F", "U += B(s_getreg)(0x801)", "I += B(ds_swizzle)(I, 31)"]
    if level(gpu) >= 0x803:
        steps += ["I = B(update_dpp)(I, I, 0x111, 15, 15, 0)", "I += B(mov_dpp)(I, 0x101, 15, 15, 1)", "I = B(ds_bpermute)(I, I)",
                  "H.x = ((global half*)data)[I]", "H.y = ((global half*)data)[I]", "H.y = ((local half*)shared)[I & 255]",
                  "H = H * H + H", "H.x = B(rcph)(H.y)", "F += H.y", "H.y = F", "((global half*)data)[I] = H.y"]
    if level(gpu) >= 0x1010:
        steps.append("I = B(permlanex16)(I, I, U, U, 0, 0)")
    if gpu in ("gfx942", "gfx950"):
        steps += ["I = B(cvt_pk_fp8_f32)(F, F, I, 1)", "I = B(cvt_sr_fp8_f32)(F, I, I, 1)"]
    if gpu == "gfx950":
        steps.append("I = B(permlane32_swap)(I, I, 0, 0)[0]")
    if is_cdna(gpu):
        steps += ["F = B(fdot2)(H, H, F, 0)", "I = B(sdot4)(I, I, I, 0)"]
    return steps


def statements(rng: random.Random, steps: list[str], count: int, depth: int = 0) -> str:
    def variable(kind: re.Match[str]) -> str:
        return kind[0].lower() + str(rng.randrange(3))

    text = ""
    for _ in range(count):
        if depth < 2 and rng.random() < 0.12:
            head = rng.choice(["if (F > F)", "if (U > U)", "for (int n = U; n < limit; ++n)", "for (int n = I; n < limit; ++n)"])
            step = f"{head} {{ {statements(rng, steps, rng.randint(2, 7), depth + 1)} }}"
        else:
            step = rng.choice(steps)
        text += re.sub(r"\b[FIUDHACQ]\b", variable, step) + ";\n"
    return text


def kernel(name: str, body: str, declarations: str = "", results: str = "0") -> str:
    variables = "".join(f"float f{n} = data[t + {64 * n}]; int i{n} = t + {n}, u{n} = table[{n}]; double d{n} = f{n};"
                        f"half2 h{n} = ((global half2*)data)[t + {n}];\n" + declarations.replace("#", str(n)) for n in range(3))
    total = " + ".join(f"f{n} + i{n} + u{n} + d{n} + as_float(h{n}) + " + results.replace("#", str(n)) for n in range(3))
    return (f"kernel void {name}(global float* data, constant int* table, int limit) {{\n"
            f"local float shared[256]; float stack[64]; int t = B(workitem_id_x)(); float16 row = ((global float16*)data)[t];\n"
            f"{variables}{body} data[t] = {total}; }}\n")


def mixed(gpu: str, seed: int, kernels: int = 12) -> str:
    rng = random.Random(seed)
    text = PRELUDE + """
float elsewhere(global float* data, float x);
__attribute__((noinline)) float leaf(global float* data, float x, int i) { data[i] = x; return data[i + 9]; }
__attribute__((noinline)) float helper(global float* data, float x, int i) {
  return i > 3 ? leaf(data, data[i], i) : elsewhere(data, x + data[1]); }
__attribute__((noinline)) float tail(global float* data, int i) { return elsewhere(data, data[i]); }
"""
    return text + "".join(kernel(f"k{n}", statements(rng, mixed_steps(gpu), 60)) for n in range(kernels))


def matrix_steps(gpu: str) -> list[str]:
    """Q, A and C stand for vectors of 4, 16 and 8 floats."""
    def mfma(accumulator: str, name: str, factor: str) -> str:
        return f"{accumulator} = B(mfma_{name})({factor}, {factor}, {accumulator}, 0, 0, 0)"
    halves = "as_half4(Q.xy)"
    steps = []
    if is_cdna(gpu):
        steps = [mfma("Q", "f32_4x4x1f32", "F"), mfma("Q", "f32_16x16x4f32", "F"), mfma("A", "f32_32x32x2f32", "F"),
                 mfma("Q", "f32_4x4x4f16", halves), mfma("Q", "f32_16x16x16f16", halves), mfma("A", "f32_32x32x8f16", halves),
                 mfma("A", "f32_16x16x4f16", halves)]
    if gpu in ("gfx90a", "gfx942", "gfx950"):
        steps += [mfma("D", "f64_4x4x4f64", "D"), "C = as_float8(B(mfma_f64_16x16x4f64)(D, D, as_double4(C), 0, 0, 0))"]
    if gpu in ("gfx942", "gfx950"):
        steps += [mfma("Q", "f32_16x16x32_fp8_fp8", "as_long(D)"), f"Q = B(smfmac_f32_16x16x32_f16)({halves}, as_half8(Q), Q, I, 0, 0)"]
    if gpu == "gfx950":
        steps += [mfma("A", "f32_32x32x16_f16", "as_half8(Q)"),
                  "Q = B(mfma_scale_f32_16x16x128_f8f6f4)(as_int8(C), as_int8(C), Q, 0, 0, 0, I, 0, I)"]
    if gpu in ("gfx1100", "gfx1151"):
        steps = ["C = B(wmma_f32_16x16x16_f16_w32)(as_half16(C), as_half16(C), C)"]
    if gpu == "gfx1200":
        steps = ["C = B(wmma_f32_16x16x16_f16_w32_gfx12)(as_half8(C.lo), as_half8(Q), C)",
                 "C = B(swmmac_f32_16x16x32_f16_w32)(as_half8(Q), as_half16(C), C, I)"]
    if gpu == "gfx1250":
        steps = ["C = B(wmma_f32_16x16x32_f16)(0, as_half16(C), 0, as_half16(C), 0, C, 0, 0)",
                 "C = B(wmma_f32_16x16x128_fp8_fp8)(as_int16(A), as_int16(A), 0, C, 0, 0)"]
    return steps


def matrix(gpu: str) -> str:
    """Each kernel has one or two kinds of matrix instruction, as real ones do."""
    rng = random.Random(8)
    others = ["F = Q.x + A.s3", "F *= C.s1", "Q.y = F", "A.s5 += F", "C.s2 = F * F", "F = F * F + F", "D = D * D + D", "F = B(rcpf)(F)",
              "Q = ((global float4*)data)[I]", "((global float4*)data)[I] = Q", "((global float8*)data)[I] = C",
              "((global double*)data)[I] = D", "shared[t] = A.s0", "C = ((local float8*)shared)[I & 31]"]
    declarations = ("float4 q# = ((global float4*)data)[t + #]; float8 c# = ((global float8*)data)[t + #];"
                    "float16 a# = ((global float16*)data)[t + #];\n")
    results = "(((global float4*)data)[i#] = q#).x + (((global float8*)data)[u#] = c#).x + (((global float16*)data)[t + #] = a#).x"
    steps = matrix_steps(gpu)
    kinds = [[step] for step in steps] * (12 // len(steps)) + [rng.choices(steps, k=2) for _ in range(4)]
    return PRELUDE + "".join(kernel(f"k{n}", statements(rng, others + kind * 8, 40), declarations, results) for n, kind in enumerate(kinds))


def lds_load(gpu: str) -> str:
    if gpu == "gfx1250":
        return "B(global_load_async_to_lds_b32)((global int*)data + {at}, (local int*){to} + t, 0, 0); B(s_wait_asynccnt)(0)"
    return "B(load_to_lds)(data + {at}, {to} + (t & 192), 4, 0, 0)" if 0x900 <= level(gpu) < 0x1100 else ""


def lds_dma(gpu: str) -> str:
    first, second = (lds_load(gpu).format(at=f"t + {at}", to=to) for at, to in (("u0", "shared"), ("n * 64", "other")))
    once = f"{first}; BARRIER; f0 += shared[i1 & 63];"
    looped = (f"local float other[256]; for (int n = 0; n < limit; ++n) {{ {once} {second}; f1 *= data[n + t]; BARRIER;"
              "f2 += other[i2 & 63]; }")
    return PRELUDE + kernel("once", once) + kernel("looped", looped)


def many_vgprs() -> str:
    count = 44
    loads = "".join(f"float16 r{n} = ((volatile global float16*)data)[t + {64 * n}];" for n in range(count))
    work = "".join(f"r{n} = r{n} * r{(n + 7) % count} + ((global float16*)data)[n * {n} + t]; shared[t + {n}] = r{n}.s1;"
                   f"r{(n + 3) % count}.s2 += shared[n + {n}];" for n in range(count))
    stores = "".join(f"((global float16*)data)[t + {64 * n}] = r{n};" for n in range(count))
    body = f"{loads} for (int n = 0; n < limit; ++n) {{ {work} }} {stores}"
    return PRELUDE + "__attribute__((reqd_work_group_size(32, 1, 1))) " + kernel("k", body)


def shader(gpu: str, name: str, rng: random.Random) -> str:
    """A pixel shader that interpolates, samples and exports."""
    values = ["%i", "%j"]
    lines = []
    for n in range(30):
        a, b, c, d = (rng.choice(values[-6:]) for _ in range(4))
        kind = rng.choice(["alu", "alu", "trans", "interpolate", "sample", "load", "export"])
        if kind == "export":
            lines.append(f"call void @llvm.amdgcn.exp.f32(i32 {rng.choice([1, 2, 12, 13])}, i32 15, float {a}, float {b}, "
                         f"float {c}, float {d}, i1 false, i1 false)")
            continue
        if kind == "interpolate" and level(gpu) >= 0x1100:
            lines += [f"%p{n} = call float @llvm.amdgcn.lds.param.load(i32 {n % 4}, i32 {n}, i32 %m0)",
                      f"%v{n} = call float @llvm.amdgcn.interp.inreg.p10(float %p{n}, float {a}, float %p{n})"]
        elif kind == "interpolate":
            lines.append(f"%v{n} = call float @llvm.amdgcn.interp.p1(float {a}, i32 {n % 4}, i32 {n}, i32 %m0)")
        elif kind == "sample":
            lines.append(f"%v{n} = call float @llvm.amdgcn.image.sample.3d.f32.f32(i32 1, float {a}, float {b}, float {c}, "
                         "<8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)")
        elif kind == "load":
            lines += [f"%x{n} = fptosi float {a} to i32",
                      f"%v{n} = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %x{n}, <8 x i32> %image, i32 0, i32 0)"]
        else:
            lines.append(f"%v{n} = fmul float {a}, {b}" if kind == "alu" else f"%v{n} = call float @llvm.amdgcn.rcp.f32(float {a})")
        values.append(f"%v{n}")
    last = ", ".join(f"float {value}" for value in values[-4:])
    lines += [f"call void @llvm.amdgcn.exp.f32(i32 0, i32 15, {last}, i1 true, i1 true)", "ret void"]
    return (f"define amdgpu_ps void @{name}(<8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 inreg %m0, float %i, float %j) {{\n  "
            + "\n  ".join(lines) + "\n}\n")


def shaders(gpu: str) -> str:
    rng = random.Random(7)
    return "".join(shader(gpu, f"shader{n}", rng) for n in range(16))
