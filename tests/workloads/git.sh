#!/bin/sh
# needs: git gawk
# git repack: recompute every delta of a generated history on four threads.
. "$(dirname "$0")/scratch.inc"

unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
/usr/bin/git init -q --bare -b main repo
cd repo
/usr/bin/gawk 'function rnd(n) { s = s * 48271 % 2147483647; return s % n }
function line() { return sprintf("value_%08d = compute(%010d, %010d);\n", rnd(1e8), rnd(1e9), rnd(1e9)) }
BEGIN {
  s = 1
  width = length(line())
  for (f = 0; f < 40; f++)
    for (i = 300 + rnd(900); i > 0; i--) text[f] = text[f] line()
  for (c = 1; c <= 900; c++) {
    printf "commit refs/heads/main\ncommitter A <a@example.org> %d +0000\n", 1700000000 + c
    print "data 7\nchange"
    for (k = 0; k < 3; k++) {
      f = rnd(40)
      at = width * rnd(300)
      text[f] = substr(text[f], 1, at) line() line() substr(text[f], at + width + 1)
      printf "M 100644 inline src%d/file%d.c\ndata %d\n%s\n", f % 5, f, length(text[f]), text[f]
    }
  }
}' | /usr/bin/git -c pack.compression=0 fast-import --quiet --depth=0
"$@" /usr/bin/git repack -q -a -d -F --threads=4 --window=100 --depth=50
# The pack's bytes depend on thread timing; the objects in it do not.
/usr/bin/git cat-file --batch-all-objects --batch >../objects
cksum <../objects
