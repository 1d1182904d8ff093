#!/bin/sh
# needs: g++
# g++ -O1 on a template-heavy translation unit (the driver and cc1plus).
. "$(dirname "$0")/scratch.inc"

cat >unit.cpp <<'EOF'
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

template <int N> struct Event {
  std::string name;
  std::tuple<int, long> key;
};

template <int N> long process(int count) {
  std::map<int, std::shared_ptr<Event<N>>> by_id;
  std::vector<std::variant<int, std::string, Event<N>>> log;
  for (int i = 0; i < count; i++) {
    by_id[i] = std::make_shared<Event<N>>(Event<N>{std::to_string(i), {i, N}});
    log.emplace_back(*by_id[i]);
  }
  std::stable_partition(log.begin(), log.end(), [](auto &v) { return v.index() == N % 3; });
  long total = 0;
  std::function<void(long)> add = [&](long n) { total += n; };
  for (auto &v : log) std::visit([&](auto &x) { add(sizeof x); }, v);
  return total;
}

template <int... N> long all(std::integer_sequence<int, N...>, int count) {
  return (process<N>(count) + ...);
}
long run(int count) { return all(std::make_integer_sequence<int, 4>{}, count); }
EOF
"$@" /usr/bin/g++ -std=c++17 -O1 -frandom-seed=1 -S -o unit.s unit.cpp
cksum <unit.s
