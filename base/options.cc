// Reads the options of this process, once.
#include "base/options.h"

#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/check.h"
#include "base/compiler.h"
#include "base/futex.h"
#include "base/option_table.h"
#include "base/own_memory.h"
#include "base/parse.h"

// The loader points it at argc, which the arguments and the environment follow.
extern "C" void* __libc_stack_end;

namespace g1gc {
namespace {

enum : uint32_t { kUnread, kReading, kRead };

constinit Futex state{kUnread};
constinit Options current;

// `*` in the pattern stands for any text.
bool matches(std::string_view pattern, std::string_view text) {
  if (pattern.find('*') == std::string_view::npos) return pattern == text;
  const std::string_view head = take_until(pattern, '*');
  if (!text.starts_with(head)) return false;
  text.remove_prefix(head.size());
  while (pattern.find('*') != std::string_view::npos) {
    const std::string_view part = take_until(pattern, '*');
    const size_t place = text.find(part);
    if (place == std::string_view::npos) return false;
    text.remove_prefix(place + part.size());
  }
  return text.ends_with(pattern);
}

bool is_excluded(std::string_view patterns, std::span<const std::string_view> names) {
  while (!patterns.empty()) {
    const std::string_view pattern = trimmed(take_until(patterns, ','));
    for (std::string_view name : names) {
      if (pattern.find('/') == std::string_view::npos) name.remove_prefix(name.rfind('/') + 1);
      if (!pattern.empty() && matches(pattern, name)) return true;
    }
  }
  return false;
}

// A path as the environment holds it may be overwritten by a program that sets its title.
void copy_texts(Options& settings) {
  for (const Option& option : option_table()) {
    if (option.text == nullptr || (settings.*option.text).empty()) continue;
    std::string_view& text = settings.*option.text;
    auto* copy = static_cast<char*>(own_memory::map(text.size() + 1));
    text =
        copy == nullptr ? std::string_view() : std::string_view(copy, text.copy(copy, text.size()));
  }
}

Options read_own_options() {
  if (getauxval(AT_SECURE) != 0) return {};
  const auto* initial = static_cast<const char* const*>(__libc_stack_end);
  const uintptr_t argument_count = address_of(initial[0]);
  const auto text = [](const char* name) { return std::string_view(name == nullptr ? "" : name); };
  // They differ for a script, whose first argument is its interpreter.
  const std::array names{text(pointer_to<char>(getauxval(AT_EXECFN))), text(initial[1])};
  Options settings =
      read_options(environ != nullptr ? environ : initial + argument_count + 2, names);
  copy_texts(settings);
  return settings;
}

G1GC_NOINLINE void read_once() {
  uint32_t expected = kUnread;
  if (state.compare_exchange_strong(expected, kReading)) {
    current = read_own_options();
    state.store(kRead, std::memory_order_release);
  }
  // Spinning spares every process the system call that would wake sleepers.
  while (state.load(std::memory_order_acquire) != kRead) sys::call(SYS_sched_yield);
}

G1GC_NOINLINE void apply_or_complain(std::string_view entry, Options& settings) {
  FixedText<kOptionErrorBytes> error;
  if (apply_variable(entry, settings, error)) return;
  const Option* option = find_option(take_until(entry, '='));
  // Whoever sets the mode may mean to prevent reclaiming.
  if (option == find_option("G1GC_MODE")) settings.mode = Mode::kAudit;
  if (option != nullptr && option->text == nullptr) {
    describe_setting(*option, settings, error << "; using ");
  }
  print_diagnostic(error.view());
}

// Looks at few bytes, since it sees every variable of every process.
bool is_ours(const char* entry) {
  return std::all_of(kOptionPrefix.begin(), kOptionPrefix.end(),
                     [&](char letter) { return letter == *entry++; });
}

}  // namespace

Options read_options(const char* const* environment, std::span<const std::string_view> names) {
  Options settings;
  for (; *environment != nullptr; ++environment) {
    if (is_ours(*environment)) apply_or_complain(*environment, settings);
  }
  if (!is_excluded(settings.excluded_programs, names)) return settings;
  Options allocator_alone;
  allocator_alone.mode = Mode::kOff;
  return allocator_alone;
}

const Options& options() {
  if (state.load(std::memory_order_acquire) != kRead) [[unlikely]] {
    read_once();
  }
  return current;
}

}  // namespace g1gc
