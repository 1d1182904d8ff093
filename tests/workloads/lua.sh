#!/bin/sh
# needs: lua5.4
# Lua: an inverted index that stays live while trees, closures and strings churn.
. "$(dirname "$0")/scratch.inc"

cat >main.lua <<'EOF'
local seed = 1
local function rand(n)
  seed = seed * 48271 % 2147483647
  return seed % n + 1
end

local docs, index = {}, {}
for id = 1, 60000 do
  local words = {}
  for i = 1, 12 do words[i] = "w" .. rand(rand(50000)) end
  docs[id] = { id = id, text = table.concat(words, " "), meta = { score = rand(1000) } }
  for pos, w in ipairs(words) do
    local list = index[w]
    if not list then list = {}; index[w] = list end
    list[#list + 1] = { id, pos }
  end
end

local function tree(depth)
  if depth == 0 then return {} end
  return { tree(depth - 1), tree(depth - 1) }
end
local function size(t) return t[1] and 1 + size(t[1]) + size(t[2]) or 1 end

local sum = 0
for query = 1, 3000 do
  local hits = {}
  for _, posting in ipairs(index["w" .. rand(5000)] or {}) do
    local doc = docs[posting[1]]
    hits[#hits + 1] = function() return #doc.text:upper() + doc.meta.score end
  end
  for _, hit in ipairs(hits) do sum = (sum * 31 + hit()) % 1000000007 end
  sum = sum + size(tree(query % 10))
end
print(#docs, sum)
EOF
"$@" /usr/bin/lua5.4 main.lua
