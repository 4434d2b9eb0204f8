"""clFFT against NumPy's transform. Run as a program, this file checks the one case that it is given."""

import sys
from collections.abc import Iterator

from application import FAIL, PASS, SYSTEM_PYTHON, Application, Workplace

# Every radix, a mixed one, lengths that take several passes with transposes, and two and three dimensions.
COMPLEX_SHAPES = "8 1024 243 625 343 121 169 840 65536 32x48 8x12x10"
REAL_SHAPES = "256 90 24x40"
# In the root mean square: about 17 roundings, where a sound transform of these lengths makes a few.
RELATIVE_ERROR = {"single": 2e-6, "double": 4e-15}
BATCH = 3


class ClFft(Application):
    name = "clfft"
    short_form = ("complex-single-1024", "real-double-90")

    def cases(self, place: Workplace) -> list[str]:
        return [
            f"{kind}-{precision}-{shape}"
            for kind, shapes in (("complex", COMPLEX_SHAPES), ("real", REAL_SHAPES))
            for precision in RELATIVE_ERROR
            for shape in shapes.split()
        ]

    def run(self, place: Workplace, cases: list[str]) -> Iterator[tuple[str, str]]:
        for case in cases:
            yield case, FAIL if place.run([SYSTEM_PYTHON, __file__, *case.split("-")]).returncode else PASS


def transforms_both_ways(kind: str, precision: str, lengths: str) -> bool:
    import numpy as np
    import pyopencl as cl
    from gpyfft.fft import FFT
    from pyopencl import array

    shape = (BATCH, *map(int, lengths.split("x")))
    axes = tuple(range(1, len(shape)))
    random = np.random.default_rng(1)
    real_type, complex_type = ("f", "F") if precision == "single" else ("d", "D")
    signal = random.standard_normal(shape).astype(real_type)
    if kind == "complex":
        signal = (signal + 1j * random.standard_normal(shape)).astype(complex_type)
    spectrum = (np.fft.fftn if kind == "complex" else np.fft.rfftn)(signal, axes=axes)

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    errors = []
    for forward, given, expected in ((True, signal, spectrum), (False, spectrum, signal)):
        given_type, result_type = (signal.dtype, complex_type)[:: 1 if forward else -1]
        source = array.to_device(queue, np.ascontiguousarray(given, given_type))
        result = array.empty(queue, expected.shape, result_type)
        plan = FFT(context, queue, source, result, axes=axes[::-1], real=kind == "real" and not forward)
        plan.enqueue(forward=forward)
        errors.append(np.linalg.norm(result.get() - expected) / np.linalg.norm(expected))
    print("relative errors, forward and back:", *errors)
    return all(error <= RELATIVE_ERROR[precision] for error in errors)


if __name__ == "__main__":
    sys.exit(0 if transforms_both_ways(*sys.argv[1:]) else 1)
