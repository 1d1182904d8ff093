// An interpreter of classic BPF in which a value may be unknown. A branch on such a value is
// followed both ways.
#include "base/seccomp_filter.h"

#include <linux/audit.h>
#include <linux/seccomp.h>

#include <algorithm>
#include <cstddef>

namespace g1gc {
namespace {

using Value = std::optional<uint32_t>;

struct Machine {
  size_t next = 0;
  Value accumulator = 0;
  Value index = 0;
  std::array<Value, BPF_MEMWORDS> memory{};
};

Value load_field(const CallPattern& call, uint32_t offset) {
  if (offset == offsetof(seccomp_data, nr)) return call.number;
  if (offset == offsetof(seccomp_data, arch)) return AUDIT_ARCH_X86_64;
  if (offset < offsetof(seccomp_data, args) || offset >= sizeof(seccomp_data)) return std::nullopt;
  const auto argument = call.arguments[(offset - offsetof(seccomp_data, args)) / sizeof(uint64_t)];
  if (!argument) return std::nullopt;
  return static_cast<uint32_t>(*argument >> (offset % sizeof(uint64_t) * 8));
}

Value load(const sock_filter& step, const Machine& machine, const CallPattern& call) {
  switch (BPF_MODE(step.code)) {
    case BPF_ABS:
      return load_field(call, step.k);
    case BPF_IMM:
      return step.k;
    case BPF_MEM:
      return machine.memory[step.k % BPF_MEMWORDS];
    default:
      return std::nullopt;
  }
}

// Filters mask and compare. Other arithmetic gives an unknown value.
Value compute(unsigned operation, Value left, Value right) {
  if (operation == BPF_AND && (left == 0U || right == 0U)) return 0;
  if (!left || !right) return std::nullopt;
  switch (operation) {
    case BPF_AND:
      return *left & *right;
    case BPF_OR:
      return *left | *right;
    case BPF_ADD:
      return *left + *right;
    case BPF_SUB:
      return *left - *right;
    default:
      return std::nullopt;
  }
}

std::optional<bool> compare(unsigned operation, Value left, Value right) {
  if (!left || !right) return std::nullopt;
  switch (operation) {
    case BPF_JEQ:
      return *left == *right;
    case BPF_JGT:
      return *left > *right;
    case BPF_JGE:
      return *left >= *right;
    default:
      return (*left & *right) != 0;
  }
}

Verdict verdict_of(Value result) {
  if (!result) return Verdict::kPunished;
  const uint32_t action = *result & SECCOMP_RET_ACTION_FULL;
  if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG) return Verdict::kAllowed;
  // With no error number, the call would seem to have succeeded.
  const bool fails = action == SECCOMP_RET_ERRNO && (*result & SECCOMP_RET_DATA) != 0;
  return fails ? Verdict::kFails : Verdict::kPunished;
}

class Interpreter {
 public:
  Interpreter(std::span<const sock_filter> filter, const CallPattern& call)
      : filter_(filter), call_(call) {}

  Verdict run(Machine machine, int depth) {
    Verdict worst = Verdict::kAllowed;
    while (machine.next < filter_.size() && depth < kMaxDepth && steps_left_-- > 0) {
      const sock_filter& step = filter_[machine.next++];
      const Value operand = BPF_SRC(step.code) == BPF_X ? machine.index : step.k;
      if (BPF_CLASS(step.code) == BPF_RET) {
        return std::max(worst,
                        verdict_of(BPF_RVAL(step.code) == BPF_A ? machine.accumulator : step.k));
      }
      if (BPF_CLASS(step.code) != BPF_JMP) {
        assign(step, operand, machine);
      } else if (BPF_OP(step.code) == BPF_JA) {
        machine.next += step.k;
      } else {
        const std::optional<bool> taken = compare(BPF_OP(step.code), machine.accumulator, operand);
        if (!taken) {
          Machine other = machine;
          other.next += step.jt;
          worst = std::max(worst, run(other, depth + 1));
        }
        machine.next += taken.value_or(false) ? step.jt : step.jf;
      }
    }
    return Verdict::kPunished;
  }

 private:
  static constexpr int kMaxDepth = 16;

  void assign(const sock_filter& step, Value operand, Machine& machine) const {
    Value& cell = machine.memory[step.k % BPF_MEMWORDS];
    switch (BPF_CLASS(step.code)) {
      case BPF_LD:
        machine.accumulator = load(step, machine, call_);
        break;
      case BPF_LDX:
        machine.index = load(step, machine, call_);
        break;
      case BPF_ST:
        cell = machine.accumulator;
        break;
      case BPF_STX:
        cell = machine.index;
        break;
      case BPF_ALU:
        machine.accumulator = compute(BPF_OP(step.code), machine.accumulator, operand);
        break;
      default:
        if (BPF_MISCOP(step.code) == BPF_TAX) {
          machine.index = machine.accumulator;
        } else {
          machine.accumulator = machine.index;
        }
    }
  }

  std::span<const sock_filter> filter_;
  const CallPattern& call_;
  long steps_left_ = 20'000;
};

}  // namespace

Verdict judge(std::span<const sock_filter> filter, const CallPattern& call) {
  return Interpreter(filter, call).run({}, 0);
}

}  // namespace g1gc
