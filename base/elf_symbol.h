// Looking up a symbol of a loaded object without the loader, which would lock and allocate.
#pragma once

#include <link.h>

#include <span>
#include <string_view>

namespace g1gc {

// The default version of a symbol that `object` defines, or null.
Elf64_Sym* find_symbol(const link_map& object, std::string_view name);

std::span<Elf64_Sym> symbols_of(const link_map& object);
std::string_view name_of(const link_map& object, const Elf64_Sym& symbol);

}  // namespace g1gc
