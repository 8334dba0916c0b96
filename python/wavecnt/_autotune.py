"""Has Triton's autotuner benchmark only the configurations that the simulator ranks best. It does not import Triton."""
from __future__ import annotations

import warnings
from typing import Any, Callable, Mapping, Sequence, TypeVar

from ._native import InputError
from ._rank import Ranked, rank

_Tuner = TypeVar("_Tuner")


def _compiled(function: Any, configs: Sequence[Any], arguments: Mapping[str, Any], grid: Any) -> dict[int, Any]:
    """By index, those that compile. Triton keeps them, so the autotuner compiles none again."""
    kernels = {}
    for index, config in enumerate(configs):
        try:
            kernel = function.run(grid=grid, warmup=True, **{**arguments, **config.all_kwargs()})
        except Exception:  # Triton's errors have no common base that every release shares.
            continue
        kernels[index] = kernel.result() if hasattr(kernel, "result") else kernel
    return kernels


def _warn_of_faults(ranking: Sequence[Ranked], count: int) -> None:
    """The user may know that a fault is harmless, so no fast configuration is dropped in silence."""
    slowest_kept = max(ranked.microseconds or 0 for ranked in ranking[:count])
    for ranked in ranking[count:]:
        if not ranked.ok and ranked.microseconds is not None and ranked.microseconds < slowest_kept:
            warnings.warn(f"wavecnt leaves out {ranked.key}, which is fast but has a fault: {ranked.faults[0]}", stacklevel=2)


def keep_best(count: int = 5, **options: Any) -> Callable[[_Tuner], _Tuner]:
    """A decorator, to put above `@triton.autotune`. The options are those of `rank`, such as `device`.

    It runs after the kernel's own `early_config_prune`. The latest ranking is the kernel's `wavecnt_ranking`, with a
    configuration as each key. If nothing can be ranked, it warns and keeps all.
    """
    if not isinstance(count, int) or count < 1:
        raise ValueError(f"keep_best takes a count of 1 or more, as in @wavecnt.keep_best(5), not {count!r}")
    options.setdefault("thorough", count)

    def decorate(tuner: Any) -> Any:
        if not hasattr(tuner, "early_config_prune"):
            raise TypeError("@wavecnt.keep_best goes right above @triton.autotune")
        own_prune = tuner.early_config_prune

        def prune(configs: Sequence[Any], named_args: Mapping[str, Any], **keywords: Any) -> list[Any]:
            configs = list(own_prune(configs, named_args, **keywords) if own_prune else configs)
            grid = keywords.get("grid")
            if len(configs) <= count or grid is None:
                return configs
            given = {**named_args, **{name: value for name, value in keywords.items() if name not in ("grid", "warmup")}}
            arguments = {name: value for name, value in given.items() if name in tuner.arg_names}
            try:
                ranking = rank(_compiled(tuner.fn, configs, given, grid), grid=grid, args=arguments, **options)
                if not ranking:
                    raise InputError("none compiles")
            except InputError as error:
                warnings.warn(f"wavecnt keeps all {len(configs)} configurations: {error}", stacklevel=2)
                return configs
            for ranked in ranking:
                ranked.key = configs[ranked.key]
            tuner.wavecnt_ranking = ranking
            _warn_of_faults(ranking, count)
            return [ranked.key for ranked in ranking[:count]]

        tuner.early_config_prune = prune
        return tuner

    return decorate
