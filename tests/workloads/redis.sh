#!/bin/sh
# needs: redis-server redis-tools gawk
# Redis: fill strings, hashes, lists and sorted sets, overwrite them during a BGSAVE, free lazily.
. "$(dirname "$0")/scratch.inc"

job=
cleanup() {
  if [ -n "$job" ]; then
    # The prefix may fork, so the server's own pid comes from its pid file.
    server=$(cat "$dir/pid" 2>/dev/null) || server=
    for pid in $server $job; do kill -KILL "$pid" 2>/dev/null || :; done
  fi
  rm -rf "$dir"
}
trap cleanup EXIT

# await COMMAND...: retry for 20 s, for as long as the server is alive.
await() {
  tries=0
  until "$@" >/dev/null 2>&1; do
    tries=$((tries + 1))
    if [ "$tries" -gt 1000 ] || ! kill -0 "$job" 2>/dev/null; then
      echo "gave up waiting for: $*" >&2
      tail -n 20 log >&2
      exit 1
    fi
    sleep 0.02
  done
}

cli() { /usr/bin/redis-cli -e -s sock "$@"; }
saved() { cli info persistence | grep -q '^rdb_bgsave_in_progress:0'; }
commands() {
  /usr/bin/gawk -v s="$1" -v n="$2" 'BEGIN {
    pad = sprintf("%0900d", 0)
    for (i = 1; i <= n; i++) {
      s = s * 48271 % 2147483647
      printf "SET key:%d %d%s\r\n", s % 150001, s, substr(pad, 1, s % 887)
      printf "HSET user:%d f%d %d\r\n", s % 20011, s % 23, s
      printf "ZADD board:%d %d m%d\r\n", s % 53, s % 99991, s % 10007
      printf "RPUSH queue:%d job%d\r\n", s % 499, s
      if (i % 4 == 0) printf "DEL key:%d\r\n", i
    }
  }'
}
commands 1 90000 >fill
commands 2 45000 >churn

"$@" /usr/bin/redis-server --port 0 --unixsocket sock --pidfile "$dir/pid" --dir "$dir" \
  --save '' --enable-debug-command yes >log 2>&1 &
job=$!
await cli ping
cli --pipe <fill >/dev/null
cli bgsave >/dev/null
cli --pipe <churn >/dev/null
await saved
cli info persistence | grep -q '^rdb_last_bgsave_status:ok'
keys=$(cli dbsize)
digest=$(cli debug digest)
cli flushall async >/dev/null
cli shutdown nosave
wait "$job"
job=
/usr/bin/redis-check-rdb dump.rdb >check
echo "$keys $digest $(grep 'keys read' check)"
