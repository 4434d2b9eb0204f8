#!/usr/bin/env python3
"""Checks that alsike-cc --report puts each remark under the line that earned it."""

import re

from scratch import ScratchCase, main


class Report(ScratchCase):
    def check(self, summary, source, *options):
        """A comment in the source is a pattern for the remarks on its line; `// nothing` is for none."""
        self.write("k.cl", source)
        head, _, rest = self.compile("--report", "--arch=avx2", *options, "k.cl").partition("\n")
        self.assertRegex(head, summary)
        remarks = dict(re.findall(r"^k\.cl:(\d+):.*\n((?:    .*\n)+)", rest, re.MULTILINE))
        for number, line in enumerate(source.splitlines(), start=1):
            pattern = line.partition("// ")[2]
            if pattern == "nothing":
                self.assertNotIn(str(number), remarks, rest)
            elif pattern:
                self.assertRegex(remarks.get(str(number), ""), pattern, rest)
                self.assertIn(f"k.cl:{number}: {line.strip()}\n", rest)

    def test_accesses(self):
        source = """
            float pick(global float *p, int at) { return p[at]; } // gather of float from 'in'
            constant int steps[4] = {3, 1, 4, 9};
            kernel void k(global float *in, global int *index, global float *out, int n) {
                int i = get_global_id(0); // nothing
                int at = index[i]; // vector load of int from 'index'
                float x = in[64 * i]; // strided load of float from 'in': neighbours are 256 bytes apart
                x += steps[at & 3]; // look-up in a constant table
                out[at] = x + pick(in, at); // scatter of float to 'out'
                atomic_inc(index + n); // one atomic for the row
                atomic_inc(index + at); // scalar: atomic access of int in 'index'
            }"""
        self.check("^kernel k: vector width 8, 1 row, in 256-bit registers", source, "--width=8")

    def test_branches(self):
        source = """
            kernel void k(global int *p, int n) {
                int i = get_global_id(0);
                if (i >= n) // divergent branch.*gangs that agree need no masks
                    return;
                int x = p[i]; // \\A *vector load[^\\n]*\\n\\Z
                for (int j = 0; j < n; j++) // nothing
                    x = x * x + j;
                while (x % 7) // \\A *divergent loop
                    x = x / 2 + 3;
                if (x > 100) // divergent branch: the gang runs both sides, under masks$
                    p[i] = x;
            }"""
        self.check("vector width", source)

    def test_barriers(self):
        source = """
            kernel void k(global double *p, local double *tile) {
                int l = get_local_id(0);
                double own = p[l]; // kept across a barrier: double, for each work-item
                tile[l] = own;
                barrier(CLK_LOCAL_MEM_FENCE); // barrier: keeps 8 bytes for each work-item
                p[l] = own + tile[0];
            }"""
        self.check("vector width", source, "--local-size=64")

    def test_reasons_to_stay_scalar(self):
        source = """
            kernel void k(global int *flag) {
                while (atomic_add(flag, 0) < get_global_id(0)); // scalar: this loop waits for another
            }"""
        self.check("scalar, because a loop waits", source)
        source = """
            kernel void k(global int *p) {
                int old;
                do old = *p; while (atomic_cmpxchg(p, old, old * 3) != old); // scalar: .* compare-and-swap
            }"""
        self.check("scalar, because a loop repeats a compare-and-swap", source)
        source = """
            kernel void k(global int *p) {
                int big[1000000];
                big[p[0]] = 1; p[get_global_id(0)] = big[p[1]]; // private array 'big' of 4000000 bytes
            }"""
        self.check("scalar, because its private arrays are too large", source)


if __name__ == "__main__":
    main()
