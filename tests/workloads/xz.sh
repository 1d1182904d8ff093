#!/bin/sh
# needs: xz-utils gawk
# xz on four threads: a few large, long-lived buffers of pointer-free data.
. "$(dirname "$0")/scratch.inc"

/usr/bin/gawk 'BEGIN {
  s = 1
  for (i = 1; i <= 110000; i++) {
    s = s * 48271 % 2147483647
    printf "%d host%d GET /api/items/%d status=%d ms=%d\n", 1700000000 + i, s % 31, s % 9973, 200 + s % 3, s % 811
  }
}' >log
"$@" /usr/bin/xz -6 -T4 --block-size=1MiB -c log >log.xz
/usr/bin/xz -d -c log.xz | cmp - log
cksum <log.xz
