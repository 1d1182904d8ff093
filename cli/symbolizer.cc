#include "cli/symbolizer.h"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace g1gc::cli {
namespace {

template <class T>
using Malloced = std::unique_ptr<T, decltype(&free)>;

constexpr Dwfl_Callbacks kCallbacks{dwfl_linux_proc_find_elf, dwfl_standard_find_debuginfo, nullptr,
                                    nullptr};

std::string text_of(const char* text) { return text == nullptr ? "" : text; }

std::string demangled(std::string name) {
  name.resize(std::min(name.find('@'), name.size()));
  if (!name.starts_with("_Z")) return name;
  const Malloced<char> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), free);
  return plain != nullptr ? plain.get() : name;
}

// In a stripped file the nearest symbol is often another function's.
std::string symbol_around(Dwfl_Module* module, uint64_t address) {
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name =
      dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr);
  return offset < symbol.st_size ? demangled(text_of(name)) : "";
}

// Not by dwfl_module_addrdie, which needs an index that Clang leaves out.
Dwarf_Die* unit_around(Dwfl_Module* module, uint64_t address, Dwarf_Addr& bias) {
  Dwarf_Die* unit = nullptr;
  do {
    unit = dwfl_module_nextcu(module, unit, &bias);
  } while (unit != nullptr && dwarf_haspc(unit, address - bias) != 1);
  return unit;
}

Dwarf_Word number_in(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

std::string function_name(Dwarf_Die& entry) {
  Dwarf_Attribute attribute;
  const char* name = dwarf_formstring(dwarf_attr_integrate(&entry, DW_AT_linkage_name, &attribute));
  return demangled(text_of(name != nullptr ? name : dwarf_diename(&entry)));
}

// Appends the inlined calls under `parent` whose code holds `address`, innermost first.
void find_inlined_calls(Dwarf_Die& parent, uint64_t address, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    if (tag != DW_TAG_namespace && dwarf_haspc(&child, address) != 1) continue;
    find_inlined_calls(child, address, calls);
    if (tag == DW_TAG_inlined_subroutine) calls.push_back(child);
  }
}

std::vector<Frame> look_up(Dwfl_Module* module, uint64_t address) {
  Dwarf_Addr bias = 0;
  Frame frame;
  frame.module = text_of(
      dwfl_module_info(module, nullptr, &bias, nullptr, nullptr, nullptr, nullptr, nullptr));
  dwfl_module_getelf(module, &bias);
  frame.offset = address - bias;

  std::vector<Frame> frames;
  if (Dwarf_Die* unit = unit_around(module, address, bias)) {
    if (Dwarf_Line* line = dwarf_getsrc_die(unit, address - bias)) {
      frame.file = text_of(dwarf_linesrc(line, nullptr, nullptr));
      dwarf_lineno(line, &frame.line);
    }
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(unit, &files, nullptr);
    std::vector<Dwarf_Die> calls;
    find_inlined_calls(*unit, address - bias, calls);
    for (Dwarf_Die& call : calls) {
      frame.function = function_name(call);
      frames.push_back(frame);
      frame.file =
          text_of(dwarf_filesrc(files, number_in(call, DW_AT_call_file), nullptr, nullptr));
      frame.line = static_cast<int>(number_in(call, DW_AT_call_line));
    }
  }
  frame.function = symbol_around(module, address);
  frames.push_back(frame);
  return frames;
}

}  // namespace

Symbolizer::Symbolizer(std::string maps) : session_(dwfl_begin(&kCallbacks), dwfl_end) {
  unsetenv("DEBUGINFOD_URLS");  // libdw would ask those servers about each file.
  if (FILE* lines = fmemopen(maps.data(), maps.size(), "r")) {
    dwfl_linux_proc_maps_report(session_.get(), lines);
    fclose(lines);
  }
  dwfl_report_end(session_.get(), nullptr, nullptr);
}

const std::vector<Frame>& Symbolizer::frames_at(uint64_t return_address) {
  std::vector<Frame>& frames = known_[return_address];
  if (!frames.empty()) return frames;
  const uint64_t call = return_address - 1;
  if (Dwfl_Module* module = dwfl_addrmodule(session_.get(), call)) {
    frames = look_up(module, call);
  } else {
    frames.emplace_back().offset = call;
  }
  return frames;
}

}  // namespace g1gc::cli
