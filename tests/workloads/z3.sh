#!/bin/sh
# needs: z3 gawk
# Z3: bit-blast and solve a chain of bit-vector mixing rounds, with push and pop.
. "$(dirname "$0")/scratch.inc"

/usr/bin/gawk 'BEGIN {
  print "(set-logic QF_BV)"
  for (round = 1; round <= 3; round++) {
    print "(push)"
    for (i = 0; i <= 30; i++) printf "(declare-const x%d (_ BitVec 32))\n", i
    for (i = 1; i <= 30; i++)
      printf "(assert (= x%d (bvadd (bvmul x%d (bvor x%d (_ bv%d 32))) (bvlshr x%d (_ bv%d 32)))))\n",
        i, i - 1, int(i / 2), 2 * i + round, i - 1, 1 + i % 13
    printf "(assert (bvuge x0 (_ bv%d 32)))\n", 1000 * round + 7
    printf "(assert (bvule x0 (_ bv%d 32)))\n", 1000 * round + 7
    print "(check-sat)\n(get-value (x15 x30))\n(pop)"
  }
}' >problem.smt2
"$@" /usr/bin/z3 problem.smt2 >out
echo "$(grep -c '^sat$' out) $(cksum <out)"
