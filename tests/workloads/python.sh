#!/bin/sh
# needs: python3
# CPython with its default pymalloc: JSON round trips, grouping, an LRU cache and ast.parse.
. "$(dirname "$0")/scratch.inc"

cat >main.py <<'EOF'
import ast
import collections
import hashlib
import json
import random

rng = random.Random(1)
digest = hashlib.sha256()

orders = [
    {
        "id": i,
        "user": f"user{int(rng.random() * 5000)}",
        "note": f"line {i} " * int(20 + rng.random() * 120),
        "items": [{"sku": f"s{(i * k) % 997}", "qty": k} for k in range(1, 4)],
    }
    for i in range(40000)
]
for _ in range(2):
    text = json.dumps(orders)
    orders = json.loads(text)
digest.update(text.encode())
del text

by_user = collections.defaultdict(list)
for order in orders:
    by_user[order["user"]].append(order)

users = sorted(by_user)
cache = collections.OrderedDict()
for request in range(40000):
    user = users[int(rng.random() * len(users))]
    cache[user, request % 7] = "\n".join(o["note"] for o in by_user[user]).encode()
    if len(cache) > 4000:
        digest.update(cache.popitem(last=False)[1][-64:])

source = "".join(
    f"def f{i}(a, b={i}):\n    return [x * a + b for x in range({i}) if x % 3]\n"
    for i in range(3000)
)
nodes = sum(1 for _ in ast.walk(ast.parse(source)))
print(len(users), nodes, digest.hexdigest()[:16])
EOF
unset PYTHONMALLOC
export PYTHONHASHSEED=0
"$@" /usr/bin/python3 -s main.py
