#!/usr/bin/env python3
"""Runs the halo exchange under mpirun, on loopback, and looks at what each rank did.

mpirun starts this file again for each rank, to give the solver its settings and report on it.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MESON_SKIP = 77
LOOPBACK_ONLY = {
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
CORES = sorted(os.sched_getaffinity(0))


def threads_of_marked_processes(mark):
    """The compiler is nobody's child, but has its rank's environment."""
    threads = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "comm").read_text().startswith(("alsike", "halo")) and mark.encode() in (
                process / "environ"
            ).read_bytes():
                for thread in (process / "task").iterdir():
                    cores = sorted(os.sched_getaffinity(int(thread.name)))
                    threads.append([(thread / "comm").read_text().strip(), cores])
    return threads


def be_rank(solver, folder, settings):
    rank = int(os.environ["OMPI_COMM_WORLD_RANK"])
    report = f"{folder}/rank-{rank}.json"
    environment = os.environ | json.loads(settings)[rank] | {"RANK_REPORT": report}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([solver], env=environment, text=True, **pipes) as process:
        output = "".join(iter(lambda: process.stdout.readline() or "paused\n", "paused\n"))
        threads = threads_of_marked_processes(report)
    print(output)
    facts = {"cores": CORES, "threads": threads, "output": output, "status": process.returncode}
    Path(report).write_text(json.dumps(facts))


def start_ranks(solver, cache, binding, settings):
    """One rank for each of `settings`."""
    environment = os.environ | LOOPBACK_ONLY
    environment |= {"XDG_CACHE_HOME": cache, "ALSIKE_DEBUG": "compiler", "ALSIKE_DEVICES": "cpu"}
    # Which versions of a kernel are made can depend on timings, and the tests count them.
    environment["ALSIKE_CPU_SPECIALISE"] = "0"
    with tempfile.TemporaryDirectory() as folder:
        mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(len(settings)), *binding]
        wrapper = [sys.executable, __file__, "--rank", solver, folder, json.dumps(settings)]
        subprocess.run([*mpirun, *wrapper], env=environment, check=True)
        return [json.loads(Path(folder, f"rank-{rank}.json").read_text()) for rank in range(len(settings))]


def run_ranks(solver, cache, binding, settings):
    ranks = start_ranks(solver, cache, binding, settings)
    assert not any(rank["status"] for rank in ranks)
    assert f"on {len(settings)} ranks, 0 of" in ranks[0]["output"]
    return ranks


def made(ranks):
    return sorted(re.findall(r"compiler: made (.*) in ", "".join(rank["output"] for rank in ranks)))


def ranks_keep_to_their_cores(solver, cache):
    # The second rank asks for more threads than it has cores, so that it has workers to look at.
    binding = ["--use-hwthread-cpus", "--bind-to", "hwthread"]
    ranks = run_ranks(solver, cache, binding, [{}, {"ALSIKE_CPU_THREADS": "3"}])
    assert len(ranks[0]["cores"]) == 1 and ranks[0]["cores"] != ranks[1]["cores"], ranks
    assert "(compute units: 1)" in ranks[0]["output"]
    for rank in ranks:
        assert all(cores == rank["cores"] for _, cores in rank["threads"]), rank
    names = [{name for name, _ in rank["threads"]} for rank in ranks]
    assert "alsike-worker" not in names[0] and "alsike-worker" in names[1], names
    assert "alsike-compiler" in names[0] | names[1], names


def ranks_keep_to_their_gpus(solver, cache):
    """On the tests' libcuda, which has two GPUs, logs each context, and runs no kernel."""
    for visible, expected in ((("1", "0"), (1, 0)), (("0,1", "0,1"), (0, 1))):
        logs = [Path(cache, f"contexts-{rank}") for rank in range(2)]
        settings = [
            {"ALSIKE_DEVICES": "nvidia,cpu", "CUDA_VISIBLE_DEVICES": given, "TEST_CUDA_LOG": str(log)}
            for given, log in zip(visible, logs, strict=True)
        ]
        ranks = start_ranks(solver, cache, ["--bind-to", "none"], settings)
        assert "After 100 steps" in ranks[0]["output"]
        for rank, log, gpu in zip(ranks, logs, expected, strict=True):
            assert f"rows on Test GPU {gpu}" in rank["output"]
            assert re.findall(r"context on (.*)", log.read_text()) == [f"Test GPU {gpu}"]
            log.unlink()


def ranks_share_one_cache(solver, cache):
    alone = made(run_ranks(solver, f"{cache}/alone", ["--bind-to", "none"], [{}]))
    assert "relax" in alone, alone
    assert made(run_ranks(solver, f"{cache}/together", ["--bind-to", "none"], [{}] * 3)) == alone


def unlike_processors_share_one_cache(solver, cache):
    old, new = {"ALSIKE_CPU_FEATURES": "sse2"}, {"ALSIKE_CPU_FEATURES": "sse4.2"}
    assert "relax" in made(run_ranks(solver, cache, ["--bind-to", "none"], [new]))
    # The older processor is not handed the newer one's code, and does not displace it.
    ranks = run_ranks(solver, cache, ["--bind-to", "none"], [old, new])
    assert "relax" in made(ranks[:1]) and not made(ranks[1:]), ranks
    ranks = run_ranks(solver, cache, ["--bind-to", "none"], [new, old])
    assert not any("compiler: starting" in rank["output"] for rank in ranks), ranks


def main(case, solver):
    if (case == "ranks_keep_to_their_cores" and len(CORES) < 2) or (
        case == "unlike_processors_share_one_cache" and os.uname().machine != "x86_64"
    ):
        return MESON_SKIP
    with tempfile.TemporaryDirectory() as cache:
        globals()[case](os.path.abspath(solver), cache)
    return 0


if __name__ == "__main__":
    sys.exit(be_rank(*sys.argv[2:]) if sys.argv[1] == "--rank" else main(*sys.argv[1:]))
