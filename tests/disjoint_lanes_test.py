"""Random code that juggles EXEC, judged by running it on concrete masks: a use that is passed must share no lane with its load."""
import random
import unittest

from black_box import BlackBoxTest, target

ALL = 0xff  # Eight lanes are enough to tell masks apart.
MASKS = ["exec_lo", "exec_lo", "s4", "s5", "vcc_lo"]
LOGIC = {"and": lambda a, b: a & b, "or": lambda a, b: a | b, "xor": lambda a, b: a ^ b, "andn2": lambda a, b: a & ~b,
         "orn2": lambda a, b: a | ~b, "nand": lambda a, b: ~(a & b), "nor": lambda a, b: ~(a | b), "xnor": lambda a, b: ~(a ^ b),
         "andn1": lambda a, b: ~a & b}


def random_step(rng):
    name = rng.choice(["and", "andn2", "andn2", "xor"] + list(LOGIC))
    saved = rng.choice(MASKS[2:])
    return rng.choice([
        ("plain", name.replace("n1", "n2"), rng.choice(MASKS), rng.choice(MASKS), rng.choice(MASKS + ["-1"])),
        ("plain", "andn2", "exec_lo", saved, "exec_lo"),
        ("saveexec", name, saved, rng.choice(MASKS)),
        ("wrexec", rng.choice(["andn1", "andn2"]), saved, rng.choice(MASKS)),
        ("mov", rng.choice(MASKS), rng.choice(MASKS + ["0"])),
        ("cmp", saved), ("cmpx",), ("add", rng.choice(MASKS)),
        ("skip", rng.choice(["execz", "execnz", "scc1"]))])


def spell(step):
    kind, *rest = step
    return {"plain": "s_{}_b32 {}, {}, {}", "saveexec": "s_{}_saveexec_b32 {}, {}", "wrexec": "s_{}_wrexec_b32 {}, {}",
            "mov": "s_mov_b32 {}, {}", "cmp": "v_cmp_lt_u32 {}, v1, v2", "cmpx": "v_cmpx_lt_u32 v1, v2",
            "add": "s_add_u32 {0}, {0}, 1", "skip": "s_cbranch_{}", "load": "ds_read_b32 v3, v0"}[kind].format(*rest)


def text_of(steps):
    """A skip passes over the step that follows it. Each step has an SCC of its own."""
    lines = [f"{index}: s_bitcmp1_b32 s9, {index}\n{spell(step)}" + (f" {min(index + 2, len(steps))}f" if step[0] == "skip" else "")
             for index, step in enumerate(steps)]
    return "\n".join(lines) + f"\n{len(steps)}: v_mov_b32 v4, v3\ns_endpgm\n"


def lanes_meet(steps, rng):
    value = {name: rng.randrange(ALL + 1) for name in MASKS} | {"0": 0, "-1": ALL}
    loading, skips = 0, False
    for kind, *rest in steps:
        active = value["exec_lo"]
        if skips:
            skips = False
        elif kind == "plain":
            value[rest[1]] = LOGIC[rest[0]](value[rest[2]], value[rest[3]]) & ALL
        elif kind in ("saveexec", "wrexec"):
            value["exec_lo"] = LOGIC[rest[0]](value[rest[2]], active) & ALL
            value[rest[1]] = active if kind == "saveexec" else value["exec_lo"]
        elif kind == "mov":
            value[rest[0]] = value[rest[1]]
        elif kind == "add":
            value[rest[0]] = (value[rest[0]] + 1) & ALL
        elif kind == "skip":
            skips = {"execz": active == 0, "execnz": active != 0, "scc1": rng.random() < 0.5}[rest[0]]
        elif kind == "load":
            loading |= active
        else:
            value[rest[0] if rest else "exec_lo"] = active & rng.choice([0, ALL, rng.randrange(ALL + 1)])
    return loading & value["exec_lo"] != 0


class DisjointLanesTest(BlackBoxTest):
    def test_what_is_passed_never_shares_a_lane(self):
        rng = random.Random(1)
        programs = []
        for _ in range(3000):
            steps = [random_step(rng) for _ in range(rng.randint(1, 7))]
            for _ in range(rng.choice([1, 1, 2])):
                steps.insert(rng.randrange(len(steps)), ("load",))
            programs.append(steps)
        self.write("k.s", target("gfx1030") + "".join(f"k{index}:\n{text_of(steps)}" for index, steps in enumerate(programs)))
        reported = {finding["function"] for finding in self.findings(1, "--only", "missing-wait", "k.s")}
        passed = [steps for index, steps in enumerate(programs) if f"k{index}" not in reported]
        self.assertGreater(len(passed), 300)
        for steps in passed:
            self.assertFalse(any(lanes_meet(steps, rng) for _ in range(100)), text_of(steps))


if __name__ == "__main__":
    unittest.main()
