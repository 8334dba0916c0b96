"""wavecnt.rank, and the hook for Triton's autotuner. Stand-ins play Triton's part; examples/triton/autotune.py uses the real one."""
import os
import sys
import unittest
from pathlib import Path
from types import SimpleNamespace

from black_box import WAVECNT
from launched_kernel import ARGUMENTS, kernel, repeated

if os.environ.get("WAVECNT_SANITIZE"):
    sys.exit(print("Python cannot load a library that needs a sanitizer's runtime"))
sys.path.append(str(Path(WAVECNT).parent / "python"))
import wavecnt  # noqa: E402

NAMES = ["a", "b", "n", "NOPS"]
IR = "tt.func public @k(%a: !tt.ptr<f32>, %b: !tt.ptr<f32>, %n: i32)\n"
LAUNCH = {"device": "mi300x", "grid": 304, "args": {"n": 16}}


def idling(nops, **resources):
    return kernel(ARGUMENTS + repeated("s_nop 7\n" * nops), **resources)


BROKEN = kernel(ARGUMENTS + "global_load_dword v1, v0, s[4:5]\nv_mov_b32 v2, v1")


def compiled(nops):
    source = SimpleNamespace(fn=SimpleNamespace(arg_names=NAMES), constants={(3,): nops}, signature={"NOPS": "constexpr"})
    metadata = SimpleNamespace(name="k", num_warps=4, shared=0, target=SimpleNamespace(warp_size=64))
    return SimpleNamespace(asm={"amdgcn": idling(nops) if nops else BROKEN, "ttgir": IR}, metadata=metadata, src=source)


def autotuner(own_prune=None):
    def run(*, grid, warmup, a, b, n, NOPS):
        assert warmup
        if NOPS < 0:
            raise RuntimeError("it does not compile")
        return compiled(NOPS)

    return SimpleNamespace(fn=SimpleNamespace(run=run), arg_names=NAMES, early_config_prune=own_prune)


def pruned(tuner, *nops):
    configs = [SimpleNamespace(nops=count, all_kwargs=lambda count=count: {"NOPS": count}) for count in nops]
    return [config.nops for config in tuner.early_config_prune(configs, {"a": object(), "b": object()}, n=16, grid=(304,), warmup=False)]


class RankTest(unittest.TestCase):
    def test_the_fastest_comes_first_with_the_time_that_simulate_gives(self):
        codes = [idling(8), idling(2), idling(4)]
        ranking = wavecnt.rank(codes, **LAUNCH)
        self.assertEqual([(ranked.key, ranked.candidate, ranked.ok) for ranked in ranking], [(key, codes[key], True) for key in (1, 2, 0)])
        self.assertEqual(ranking[0].microseconds, wavecnt.simulate(codes[1], **LAUNCH).kernels[0].microseconds)

    def test_a_broken_kernel_is_not_called_the_fastest(self):
        ranking = wavecnt.rank({"too large": idling(1, lds=70000), "broken": BROKEN, "slow": idling(8)}, **LAUNCH)
        self.assertEqual([ranked.key for ranked in ranking], ["slow", "broken", "too large"])
        slow, broken, too_large = ranking
        self.assertLess(broken.microseconds, slow.microseconds)
        self.assertIn("missing-wait", [finding.rule for finding in broken.findings])
        self.assertIn("[missing-wait]", broken.faults[0])
        self.assertIn("bytes of LDS", too_large.faults[-1])

    def test_only_the_leaders_get_a_thorough_look(self):
        ranking = wavecnt.rank([idling(nops) for nops in (8, 2, 6, 4)], thorough=2, **LAUNCH)
        self.assertEqual([(ranked.key, ranked.is_thorough) for ranked in ranking], [(1, True), (3, True), (2, False), (0, False)])

    def test_a_quick_time_is_from_less_work_and_near_the_full_one(self):
        full, quick = (wavecnt.simulate(idling(8), grid=60800, args={"n": 64}, quick=quick).kernels[0] for quick in (False, True))
        self.assertLess(quick.instructions, full.instructions / 4)
        self.assertAlmostEqual(quick.microseconds / full.microseconds, 1, delta=0.1)

    def test_a_candidate_may_have_its_own_launch(self):
        codes = [wavecnt.Candidate(idling(2), grid=30400), wavecnt.Candidate(idling(2), args={"n": 4}), idling(2)]
        self.assertEqual([ranked.key for ranked in wavecnt.rank(codes, **LAUNCH)], [1, 2, 0])

    def test_a_grid_may_follow_from_a_triton_kernels_constants(self):
        ranking = wavecnt.rank([compiled(2), compiled(4)], grid=lambda meta: (meta["n"] // meta["NOPS"],),
                               args={"a": bytearray(4), "n": 16})
        self.assertEqual([ranked.kernel.launch.workgroups for ranked in ranking], [8, 4])

    def test_mistakes_in_the_call_raise(self):
        self.assertEqual(wavecnt.rank([], grid=1), [])
        for candidates, options in (([idling(1)], {}), (idling(1), LAUNCH), ([idling(1)], {**LAUNCH, "gird": 1}), ([4], LAUNCH)):
            self.assertRaises(TypeError, wavecnt.rank, candidates, **options)
        self.assertRaisesRegex(wavecnt.InputError, "mi1", wavecnt.rank, [idling(1)], grid=1, device="mi1")

    def test_the_hook_keeps_the_best_of_what_the_kernels_own_pruning_leaves(self):
        tuner = wavecnt.keep_best(2)(autotuner(lambda configs, named_args, **keywords: configs[1:]))
        self.assertEqual(pruned(tuner, 1, 8, -1, 4, 2), [2, 4])
        self.assertEqual([ranked.key.nops for ranked in tuner.wavecnt_ranking], [2, 4, 8])

    def test_the_hook_says_when_it_leaves_out_a_fast_configuration_for_a_fault(self):
        with self.assertWarnsRegex(UserWarning, "missing-wait"):
            self.assertEqual(pruned(wavecnt.keep_best(1)(autotuner()), 0, 8), [8])

    def test_the_hook_keeps_all_if_it_can_rank_none(self):
        with self.assertWarnsRegex(UserWarning, "does not run on rx7600"):
            self.assertEqual(pruned(wavecnt.keep_best(1, device="rx7600")(autotuner()), 4, 2), [4, 2])
        self.assertRaises(TypeError, wavecnt.keep_best(1), print)


if __name__ == "__main__":
    unittest.main()
