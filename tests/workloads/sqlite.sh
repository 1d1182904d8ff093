#!/bin/sh
# needs: sqlite3
# SQLite in memory: bulk insert, indexes, joins, JSON, window functions, update and VACUUM.
. "$(dirname "$0")/scratch.inc"

cat >main.sql <<'EOF'
PRAGMA temp_store = MEMORY;
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE orders(id INTEGER PRIMARY KEY, user INTEGER, total INTEGER, doc TEXT);
INSERT INTO users
  SELECT value, 'user' || (value * 7919 % 100003), 'city' || (value % 211)
  FROM generate_series(1, 30000);
INSERT INTO orders
  SELECT value, 1 + value * 48271 % 30000, value * 16807 % 9973,
         json_object('sku', 's' || (value % 997), 'tags', json_array(value % 7, value % 11),
                     'note', printf('%.*c', 40 + value % 300, 'n'))
  FROM generate_series(1, 220000);
CREATE INDEX orders_user ON orders(user, total);
CREATE INDEX orders_sku ON orders(json_extract(doc, '$.sku'));
SELECT city, count(*), sum(total) FROM orders JOIN users ON users.id = user
  GROUP BY city ORDER BY 3 DESC, 1 LIMIT 20;
SELECT sum(r * total) FROM
  (SELECT total, rank() OVER (PARTITION BY user ORDER BY total) AS r FROM orders);
UPDATE orders SET doc = json_set(doc, '$.paid', total) WHERE id % 3 = 0;
DELETE FROM orders WHERE id % 5 = 0;
VACUUM;
SELECT sum(length(docs)) FROM (SELECT group_concat(doc) AS docs FROM orders GROUP BY user);
EOF
"$@" /usr/bin/sqlite3 -batch -bail -init /dev/null :memory: <main.sql >out
cksum <out
