"""hashcat runs a mode's self-test, then finds the published password of its own example hash."""

import json
from collections.abc import Iterator

from application import FAIL, PASS, Application, Workplace

PURE: list[str] = []
OPTIMIZED = ["--optimized-kernel-enable"]
# Between them: 32- and 64-bit arithmetic, vector types, bit slicing, tables in local and constant memory,
# large private arrays, and loops that span many launches.
MODES = {
    "0-md5": OPTIMIZED,
    "100-sha1": PURE,
    "400-phpass": PURE,
    "500-md5crypt": OPTIMIZED,
    "600-blake2b": OPTIMIZED,
    "900-md4": OPTIMIZED,
    "1000-ntlm": OPTIMIZED,
    "1400-sha256": OPTIMIZED,
    "1700-sha512": OPTIMIZED,
    "3200-bcrypt": PURE,
    "5500-netntlm1": OPTIMIZED,
    "6000-ripemd160": OPTIMIZED,
    "6100-whirlpool": OPTIMIZED,
    "6900-gost": OPTIMIZED,
    "8900-scrypt": PURE,
    "10100-siphash": OPTIMIZED,
    "10900-pbkdf2": PURE,
    "11500-crc32": OPTIMIZED,
    "13100-kerberos": OPTIMIZED,
    "17400-sha3": OPTIMIZED,
}


class Hashcat(Application):
    name = "hashcat"
    short_form = ("900-md4",)

    def cases(self, place: Workplace) -> list[str]:
        return list(MODES)

    def run(self, place: Workplace, cases: list[str]) -> Iterator[tuple[str, str]]:
        for case in cases:
            yield case, PASS if self.finds_example(place, case.partition("-")[0], MODES[case]) else FAIL

    def finds_example(self, place: Workplace, mode: str, options: list[str]) -> bool:
        hashcat = ["hashcat", "--hash-type", mode, "--quiet"]
        example = json.loads(place.run([*hashcat, "--hash-info", "--machine-readable"]).stdout)[mode]
        # Among wrong words, so that a kernel which accepts everything fails too.
        words = [f"wrong{number}" for number in range(11)]
        words.insert(5, example["example_pass"])
        (place.scratch / "words").write_text("\n".join(words) + "\n")
        (place.scratch / "hash").write_text(example["example_hash"] + "\n")
        found = place.scratch / f"found-{mode}"
        result = place.run(
            [
                *hashcat,
                *options,
                *("--opencl-device-types", "1", "--backend-ignore-cuda", "--hwmon-disable"),
                *("--potfile-disable", "--restore-disable", "--logfile-disable"),
                *("--outfile", found, "--outfile-format", "2", "hash", "words"),
            ]
        )
        return (
            result.returncode == 0
            and "self-test failed" not in result.stdout
            and found.exists()
            and found.read_text() == example["example_pass"] + "\n"
        )
