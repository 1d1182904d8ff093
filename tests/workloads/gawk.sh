#!/bin/sh
# needs: gawk
# gawk: word and bigram counts over a text file in arrays of arrays, then a sorted report.
. "$(dirname "$0")/scratch.inc"

/usr/bin/gawk 'BEGIN {
  s = 1
  for (i = 1; i <= 50000; i++) {
    for (j = 0; j < 10; j++) {
      s = s * 48271 % 2147483647
      printf "Word%d ", s % (1 + s % 20011)
    }
    print ""
  }
}' >text
cat >main.awk <<'EOF'
{
  n = split(tolower($0), w, " ")
  for (i = 1; i <= n; i++) {
    count[w[i]]++
    if (i > 1) follows[w[i - 1]][w[i]]++
    lines[w[i]] = lines[w[i]] "," NR
  }
}
END {
  n = asorti(count, words)
  for (i = 1; i <= n; i++) {
    word = words[i]
    m = (word in follows) ? asorti(follows[word], after) : 0
    pairs += m
    sum = (sum * 31 + count[word] + m + split(lines[word], parts, ",")) % 1000000007
    delete follows[word]
  }
  print n, pairs, sum
}
EOF
"$@" /usr/bin/gawk -f main.awk text
