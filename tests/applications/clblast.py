"""CLBlast's correctness tests, which compare each routine with a CPU BLAS in every precision."""

import re
from collections.abc import Iterator

from application import FAIL, PASS, Application, Workplace

LEVELS = {
    1: "swap scal copy axpy dot dotu dotc nrm2 asum amax",
    2: "gemv gbmv hemv hbmv hpmv symv sbmv spmv trmv tbmv tpmv trsv "
    "ger geru gerc her hpr her2 hpr2 syr spr syr2 spr2",
    3: "gemm symm hemm syrk herk syr2k her2k trmm trsm",
}
# One for each precision. Comparisons are skipped where the CPU BLAS has no error code to compare.
TOTALS = re.compile(r"(\d+) test\(s\) passed.*\n.*skipped.*\n\D*(?:\d+m)?(\d+) test\(s\) failed")
# The tests count a kernel that did not compile as skipped, and mark it so in the row of results.
NOT_COMPILED = re.compile(r"\\\x1b\[0m(?! ->)")
# The last part of amax's test. It gives a 16-bit place for the 32-bit index, and reports an overflow.
WRONG_TEST = "iHAMAX"


class ClBlast(Application):
    name = "clblast"
    short_form = ("level1/dot", "level2/gemv")

    def cases(self, place: Workplace) -> list[str]:
        return [f"level{level}/{routine}" for level, names in LEVELS.items() for routine in names.split()]

    def run(self, place: Workplace, cases: list[str]) -> Iterator[tuple[str, str]]:
        for case in cases:
            result = place.run([f"clblast_test_x{case.partition('/')[2]}"])
            output = result.stdout.partition(WRONG_TEST)[0]
            totals = [(int(passed), int(failed)) for passed, failed in TOTALS.findall(output)]
            right = len(totals) >= 2 and all(passed and not failed for passed, failed in totals)
            ended_well = result.returncode in ((0, 1) if WRONG_TEST in result.stdout else (0,))
            yield case, PASS if right and ended_well and not NOT_COMPILED.search(output) else FAIL
