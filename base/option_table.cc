#include "base/option_table.h"

#include <algorithm>
#include <array>
#include <type_traits>

namespace g1gc {
namespace {

using enum OptionKind;

template <auto kMember>
constexpr NumberField kField{[](const Options& from) { return static_cast<double>(from.*kMember); },
                             [](Options& into, double value) {
                               using Type = std::remove_reference_t<decltype(into.*kMember)>;
                               into.*kMember = static_cast<Type>(value);
                             }};

constexpr std::string_view kOffOn = "off/0/false/no on/1/true/yes";
constexpr double kMostBytes = 128.0 * 1024 * kGiB;  // The address space.

// clang-format off
constexpr auto kTable = std::to_array<Option>({
    {.name = "G1GC_MODE", .kind = kChoice, .number = kField<&Options::mode>,
     .words = "collect audit off",
     .help = "audit finds unreachable blocks and reclaims none; off is the allocator alone"},
    {.name = "G1GC_FREE", .kind = kChoice, .number = kField<&Options::free>,
     .words = "honor/honour ignore",
     .help = "With ignore, free does nothing and only the collector reclaims"},
    {.name = "G1GC_COLLECTOR", .kind = kChoice, .number = kField<&Options::collector>,
     .words = "g1 cms parallel serial",
     .help = "The policy: which kinds of collection run, and when"},
    {.name = "G1GC_BARRIER", .kind = kChoice, .number = kField<&Options::barrier>,
     .words = "auto uffd/userfaultfd mprotect none/off",
     .help = "How written pages are found; auto is uffd where it works, else none"},
    {.name = "G1GC_MARKING", .kind = kChoice, .number = kField<&Options::marking>,
     .words = "auto cards snapshot/satb",
     .help = "Concurrent marking by incremental update, or on a snapshot (SATB)"},
    {.name = "G1GC_PAUSE_MS", .kind = kMilliseconds, .number = kField<&Options::pause_ms>,
     .least = 0.01, .most = 3'600'000,
     .help = "The pause goal"},
    {.name = "G1GC_GROWTH", .kind = kPercent, .number = kField<&Options::growth_percent>,
     .least = 1, .most = 10'000,
     .help = "The heap target: how far the heap may outgrow the live data"},
    {.name = "G1GC_HEAP_LIMIT", .kind = kSize, .number = kField<&Options::heap_limit_bytes>,
     .least = kMiB, .most = kMostBytes, .zero_means = "none",
     .help = "Past it comes a full collection, and then malloc returns null"},
    {.name = "G1GC_IHOP", .kind = kPercent, .number = kField<&Options::ihop_percent>,
     .least = 0, .most = 100,
     .help = "Old occupancy that starts marking, as a share of the limit or else of the room up to "
             "the heap target; it adapts from there"},
    {.name = "G1GC_YOUNG", .kind = kSize, .number = kField<&Options::young_bytes>,
     .least = 64 * kKiB, .most = kMostBytes, .zero_means = "adaptive",
     .help = "Fixes the size of eden"},
    {.name = "G1GC_MAX_TENURING", .kind = kCount, .number = kField<&Options::max_tenuring>,
     .least = 0, .most = 15,
     .help = "Upper bound of the adaptive tenuring threshold"},
    {.name = "G1GC_PERIOD_S", .kind = kSeconds, .number = kField<&Options::period_s>,
     .least = 0, .most = 31'536'000,
     .help = "Collect at least this often while the program allocates; 0 is never"},
    {.name = "G1GC_GRACE", .kind = kSize, .number = kField<&Options::grace_bytes>,
     .least = 0, .most = kMostBytes,
     .help = "Nothing is reclaimed until this much is unreachable, or a limit is near"},
    {.name = "G1GC_THREADS", .kind = kCount, .number = kField<&Options::threads>,
     .least = 1, .most = 1024, .zero_means = "auto",
     .help = "Collector workers; auto follows the CPUs that the process may use"},
    {.name = "G1GC_COMPACT", .kind = kSwitch, .number = kField<&Options::compact>, .words = kOffOn,
     .help = "Mixed and full collections also merge the physical pages of sparse regions"},
    {.name = "G1GC_EXCLUDE", .kind = kNames, .text = &Options::excluded_programs,
     .help = "Programs that run as with G1GC_MODE=off and write no file; their children are "
             "collected as usual"},
    {.name = "G1GC_LOG", .kind = kPath, .text = &Options::log_path,
     .help = "Writes a GC log in the JVM's unified format, to this file or to stderr"},
    {.name = "G1GC_STATS", .kind = kPath, .text = &Options::stats_path,
     .help = "Writes statistics at exit, as one JSON object"},
    {.name = "G1GC_PROFILE", .kind = kPath, .text = &Options::profile_path,
     .help = "Writes a sampled heap profile of leaked and live blocks, by allocation stack"},
    {.name = "G1GC_SAMPLE", .kind = kSize, .number = kField<&Options::sample_bytes>,
     .least = 1, .most = kMostBytes, .zero_means = "auto",
     .help = "Mean bytes between sampled allocations; 1 records every block"},
    {.name = "G1GC_RECORD", .kind = kPath, .text = &Options::record_path,
     .help = "Writes a recording for g1gc report"},
    {.name = "G1GC_WATCH", .kind = kSwitch, .number = kField<&Options::watch>, .words = kOffOn,
     .help = "Answers g1gc stat, collect and leaks from the start, before any collection"},
    {.name = "G1GC_STRESS", .kind = kSize, .number = kField<&Options::stress_bytes>,
     .least = 1, .most = kMostBytes, .zero_means = "off",
     .help = "For testing: collect after every so many bytes, through all kinds of collection, "
             "with no grace"},
    {.name = "G1GC_VERIFY", .kind = kSwitch, .number = kField<&Options::verify>, .words = kOffOn,
     .help = "Checks every collection with a second, simpler trace, and aborts naming a missed "
             "block and its referrer"},
    {.name = "G1GC_CHECKING", .kind = kSwitch, .number = kField<&Options::checking>,
     .words = kOffOn},
    {.name = "G1GC_RESULTS", .kind = kPath, .text = &Options::results_path},
});
// clang-format on

}  // namespace

std::span<const Option> option_table() { return kTable; }

const Option* find_option(std::string_view name) {
  const auto* option = std::find_if(kTable.begin(), kTable.end(),
                                    [&](const Option& row) { return row.name == name; });
  return option == kTable.end() ? nullptr : option;
}

}  // namespace g1gc
