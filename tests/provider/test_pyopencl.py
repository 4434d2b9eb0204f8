#!/usr/bin/env python3
"""PyOpenCL's arrays, reductions, scans and sorts, whose generated kernels lean on barriers and local memory.

Any warning is an error: PyOpenCL warns of a build that says anything, and of a binary that does not reload.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import warnings

MESON_SKIP = 77
SYSTEM_PYTHON = "/usr/bin/python3"
COUNT = 100_003


def compute():
    import numpy as np
    import pyopencl as cl
    from pyopencl import algorithm, array, clmath, scan

    warnings.simplefilter("error", UserWarning)
    (platform,) = cl.get_platforms()
    assert platform.name == "Alsike"
    random = np.random.default_rng(1)
    for device in platform.get_devices():
        queue = cl.CommandQueue(cl.Context([device]))

        reals = random.uniform(-10, 10, COUNT).astype(np.float32)
        on_device = array.to_device(queue, reals)
        np.testing.assert_array_equal((on_device * on_device).get(), reals * reals)
        np.testing.assert_allclose(
            clmath.sin(on_device).get(), np.sin(reals.astype(np.float64)), rtol=4 * 2**-23
        )
        assert array.max(on_device).get() == reals.max()

        integers = random.integers(0, 1000, COUNT, dtype=np.int32)
        on_device = array.to_device(queue, integers)
        assert array.sum(on_device).get() == integers.sum()

        sort = algorithm.RadixSort(queue.context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
        (ordered,), _ = sort(on_device, key_bits=10)
        np.testing.assert_array_equal(ordered.get(), np.sort(integers))

        scan.InclusiveScanKernel(queue.context, np.int32, "a + b", neutral="0")(on_device)
        np.testing.assert_array_equal(on_device.get(), np.cumsum(integers))


def main():
    if not importlib.util.find_spec("pyopencl"):
        # The distribution's package serves only the distribution's Python.
        if sys.executable != SYSTEM_PYTHON and os.path.exists(SYSTEM_PYTHON):
            os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, *sys.argv])
        sys.exit(MESON_SKIP)
    if sys.argv[1:] == ["--compute"]:
        compute()
        return
    # The second round finds the first one's binaries in PyOpenCL's own cache.
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            command = [sys.executable, __file__, "--compute"]
            subprocess.run(command, env=os.environ | {"XDG_CACHE_HOME": cache}, check=True)


if __name__ == "__main__":
    main()
