#include "base/elf_symbol.h"

#include <algorithm>
#include <cstdint>

#include "base/range.h"

namespace g1gc {
namespace {

template <class T>
T* dynamic_table(const link_map& object, Elf64_Sxword tag) {
  for (const Elf64_Dyn* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != tag) continue;
    // The loader does not relocate a read-only dynamic section.
    const uintptr_t address = entry->d_un.d_ptr;
    return pointer_to<T>(address < object.l_addr ? object.l_addr + address : address);
  }
  return nullptr;
}

// Not a library call, which another preload might wrap.
bool equals(std::string_view name, const char* text) {
  return std::all_of(name.begin(), name.end(), [&](char letter) { return letter == *text++; }) &&
         *text == '\0';
}

struct Indices {
  uint32_t begin = 0;
  uint32_t end = 0;
};

// A GNU hash table holds four counts, a Bloom filter, the buckets and then the chains.
const uint32_t* buckets_of(const uint32_t* table) { return table + 4 + size_t{2} * table[2]; }

uint32_t end_of_chain(const uint32_t* table, uint32_t index) {
  const uint32_t bucket_count = table[0];
  const uint32_t first_hashed = table[1];
  while ((buckets_of(table)[bucket_count + index - first_hashed] & 1) == 0) ++index;
  return index + 1;
}

// The entries of the symbol table that may have this name.
Indices candidates(const link_map& object, std::string_view name) {
  const auto* table = dynamic_table<const uint32_t>(object, DT_GNU_HASH);
  if (table == nullptr) {
    table = dynamic_table<const uint32_t>(object, DT_HASH);
    return {0, table == nullptr ? 0 : table[1]};
  }
  uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<uint8_t>(letter);
  const uint32_t first = buckets_of(table)[hash % table[0]];
  return first == 0 ? Indices{} : Indices{first, end_of_chain(table, first)};
}

}  // namespace

Elf64_Sym* find_symbol(const link_map& object, std::string_view name) {
  constexpr Elf64_Versym kNotDefault = 0x8000;
  auto* symbols = dynamic_table<Elf64_Sym>(object, DT_SYMTAB);
  const auto* names = dynamic_table<const char>(object, DT_STRTAB);
  const auto* versions = dynamic_table<const Elf64_Versym>(object, DT_VERSYM);
  for (auto [index, end] = candidates(object, name); index < end; ++index) {
    Elf64_Sym& symbol = symbols[index];
    const bool is_default = versions == nullptr || (versions[index] & kNotDefault) == 0;
    if (is_default && symbol.st_shndx != SHN_UNDEF && equals(name, names + symbol.st_name)) {
      return &symbol;
    }
  }
  return nullptr;
}

// Hashed symbols come last, in the order of their buckets.
std::span<Elf64_Sym> symbols_of(const link_map& object) {
  const auto* table = dynamic_table<const uint32_t>(object, DT_GNU_HASH);
  auto* symbols = dynamic_table<Elf64_Sym>(object, DT_SYMTAB);
  if (table == nullptr) return {symbols, candidates(object, "").end};
  const std::span buckets(buckets_of(table), table[0]);
  return {symbols, end_of_chain(table, *std::max_element(buckets.begin(), buckets.end()))};
}

std::string_view name_of(const link_map& object, const Elf64_Sym& symbol) {
  return dynamic_table<const char>(object, DT_STRTAB) + symbol.st_name;
}

}  // namespace g1gc
