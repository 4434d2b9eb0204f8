"""Measures how the time and memory of a build grow with a kernel's source, for several shapes of kernel.

usage: build_scaling.py ALSIKE_CC
"""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Callable

USUAL_STEPS = 20
FACTOR = 10
PR_SET_CHILD_SUBREAPER = 36


def kernel(body: str, functions: str = "") -> str:
    return f"""{functions}
kernel void k(global float *out, global const float *in, int n)
{{
    int i = get_global_id(0), l = get_local_id(0);
    local float tile[64];
    float a = in[i], b = in[i + 1];
    {body}
    out[i] = a + b;
}}"""


def repeated(statement: Callable[[int], str], count: int) -> str:
    return kernel("\n".join(statement(step) for step in range(count)))


def long_arithmetic(steps: int) -> str:
    return repeated(lambda s: f"a = a * 1.{s}f + in[i + {s % 97}]; b = fmax(b - a, {s}.f) / 2;", 10 * steps)


def branches(steps: int) -> str:
    return repeated(lambda s: f"if (a > {s}.f) {{ a += in[i + {s}]; out[i] = b; }} else b += a;", 2 * steps)


def loops(steps: int) -> str:
    return repeated(lambda s: f"for (int j = 0; j < n; j++) a = a * 1.{s}f + in[i + j + {s}];", steps)


def barriers(steps: int) -> str:
    wait = "barrier(CLK_LOCAL_MEM_FENCE);"
    return repeated(lambda s: f"tile[l] = a; {wait} a += tile[(l + {s}) % 64]; b *= a; {wait}", steps // 2)


def call_tree(steps: int) -> str:
    """Each function calls the next twice, so inlining all of it would never end."""
    head = "float f{}(float x, global const float *p)"
    functions = [head.format(0) + " { return x * *p; }"]
    functions += [
        head.format(s + 1) + f" {{ return x > {s}.f ? f{s}(x / 2, p + 1) + p[{s}] : f{s}(x + 1, p) * x; }}"
        for s in range(steps)
    ]
    return kernel(f"a = f{steps}(a, in + i);", "\n".join(functions))


def measure(compiler: str, source: str) -> tuple[float, float]:
    """Returns seconds, and the peak MiB of the largest process, which is one of the compiler's jobs."""
    began = time.perf_counter()
    subprocess.run(
        [compiler, "--emit=asm", "--local-size=64,1,1", "-o", os.devnull, "-"],
        input=source.encode(),
        env={**os.environ, "ALSIKE_CACHE_MB": "0"},
        check=True,
    )
    seconds = time.perf_counter() - began
    return seconds, os.wait3(0)[2].ru_maxrss / 1024


def main() -> None:
    # The compiler is no child of alsike-cc; this makes it ours, so that its use of memory can be read.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    print(f"| Kernel | Lines | Seconds | MiB | Seconds at {FACTOR}x | MiB at {FACTOR}x |")
    print("|---|--:|--:|--:|--:|--:|")
    for shape in (long_arithmetic, branches, loops, barriers, call_tree):
        sources = [shape(USUAL_STEPS), shape(FACTOR * USUAL_STEPS)]
        figures = " | ".join("{:.2f} | {:.0f}".format(*measure(sys.argv[1], source)) for source in sources)
        print(
            f"| {shape.__name__.replace('_', ' ')} | {len(sources[0].splitlines())} | {figures} |", flush=True
        )


if __name__ == "__main__":
    main()
