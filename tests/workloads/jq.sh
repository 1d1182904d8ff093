#!/bin/sh
# needs: jq gawk
# jq: slurp a JSON event log, then reshape, group, sort and re-encode it.
. "$(dirname "$0")/scratch.inc"

/usr/bin/gawk 'BEGIN {
  s = 1
  for (i = 1; i <= 60000; i++) {
    s = s * 48271 % 2147483647
    printf "{\"id\":%d,\"user\":{\"name\":\"user%d\",\"plan\":\"p%d\"},", i, s % 4001, s % 5
    printf "\"path\":\"/api/v%d/items/%d\",\"ms\":%d,", s % 3, s % 9973, s % 811
    printf "\"tags\":[\"t%d\",\"t%d\",\"t%d\"]}\n", s % 13, s % 17, s % 19
  }
}' >events.json
cat >main.jq <<'EOF'
map(. + {parts: (.path | split("/")), copy: (tojson | fromjson)})
| group_by(.user.name)
| map({
    user: .[0].user.name,
    ms: (map(.ms) | add),
    tags: ([.[].tags[]] | unique),
    slowest: (sort_by(-.ms, .id) | .[:3] | map(.copy.user | to_entries)),
    items: (map({key: .parts[-1], value: .id}) | from_entries)
  })
| sort_by(.ms, .user)
| .[]
EOF
"$@" /usr/bin/jq -c -s -f main.jq events.json >out
cksum <out
