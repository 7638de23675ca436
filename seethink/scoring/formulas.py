"""Equality of formulas, by Math-Verify in a process of its own.

Its own time limit is an alarm signal, which works only on the main thread and cannot interrupt one long
multiplication. Here the kernel ends the worker instead. The limit is on processor time, so a busy machine changes
no score.
"""

import atexit
import functools
import json
import os
import signal
import subprocess
import sys
import threading
from typing import Any

SECONDS = 5.0
_ROUNDING_ERROR = 1e-12


class _Worker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        atexit.register(self._stop)

    def _stop(self) -> int | None:
        process, self._process = self._process, None
        if process:
            with process:
                process.kill()
        return process.returncode if process else None

    def ask(self, *request: Any) -> bool | None:
        with self._lock:
            # -P keeps this package's modules from shadowing others, and its own session keeps Ctrl-C from it.
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", __file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
            assert self._process.stdin and self._process.stdout
            try:
                print(json.dumps(request), file=self._process.stdin, flush=True)
                verdict = self._process.stdout.readline()
            except BaseException:
                self._stop()  # or its late verdict would answer the next request
                raise
            if verdict:
                return bool(json.loads(verdict))
            self._process.wait()
            if (status := self._stop()) != -signal.SIGPROF:
                raise OSError(f"Math-Verify, which compares formulas, ended with status {status}")
            return None


@functools.cache
def _worker(process_id: int) -> _Worker:
    """Return this process's worker. A forked child must not share its parent's pipes."""
    return _Worker()


@functools.lru_cache(maxsize=4096)
def same_formula(answer: str, reference: str, tolerance: float, decimals: int | None, distance: float) -> bool | None:
    """Return whether two pieces of LaTeX have one value, or None if that could not be told in time.

    Constants may differ by `tolerance`, a share of the reference, or by the absolute `distance`.
    """
    return _worker(os.getpid()).ask(SECONDS, answer, reference, tolerance, decimals, distance)


def _serve() -> None:
    import logging

    import sympy
    from math_verify import LatexExtractionConfig, LatexNormalizationConfig, parse, verify

    logging.disable()  # it warns that its own time limit is off
    # Its removal of units would make `4m` equal to `4`.
    cleaning = LatexNormalizationConfig(basic_latex=True, units=False, malformed_operators=True, nits=True, boxed="all")

    @functools.lru_cache(maxsize=64)
    def parsed(latex: str) -> Any:
        config = [LatexExtractionConfig(normalization_config=cleaning)]
        return parse(f"\\boxed{{{latex}}}", config, "no_fallback", "first_match", parsing_timeout=None)

    def constant(expressions: Any) -> Any:
        value = expressions[0].evalf(30) if isinstance(expressions[0], sympy.Expr) else None
        return value if value is not None and value.is_Number and value.is_finite else None

    def same(answer: str, reference: str, tolerance: float, decimals: int | None, distance: float) -> bool:
        given, wanted = parsed(answer), parsed(reference)
        if not given or not wanted:
            return False
        value, target = constant(given), constant(wanted)
        if value is not None and target is not None:
            value = value if decimals is None else sympy.Rational(str(round(value, decimals)))
            # Math-Verify rounds to fixed places, which makes all tiny numbers equal.
            is_near = bool(abs(value - target) <= max(max(tolerance, _ROUNDING_ERROR) * abs(target), distance))
            if tolerance or distance or decimals is not None or not is_near:
                return is_near
        return bool(verify(wanted, given, float_rounding=12, allow_set_relation_comp=True, timeout_seconds=None))

    verdicts, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        seconds, *request = json.loads(line)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            verdict = same(*request)
        except Exception:  # SymPy raises errors of every kind on nonsense
            verdict = False
        print(json.dumps(verdict), file=verdicts, flush=True)


if __name__ == "__main__":
    _serve()
