#include "cli/binary.h"

#include <gelf.h>

#include <memory>

namespace g1gc::cli {
namespace {

// A damaged file may name a string that it does not have.
std::string string_at(Elf* elf, size_t table, size_t offset) {
  const char* text = elf_strptr(elf, table, offset);
  return text == nullptr ? "" : text;
}

void read_segments(Elf* elf, Binary& binary) {
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
    binary.is_loadable |= segment.p_type == PT_LOAD;
    if (segment.p_type != PT_INTERP) continue;
    const Elf_Data* data = elf_getdata_rawchunk(elf, static_cast<int64_t>(segment.p_offset),
                                                segment.p_filesz, ELF_T_BYTE);
    if (data != nullptr && data->d_size != 0) {
      binary.interpreter.assign(static_cast<const char*>(data->d_buf), data->d_size - 1);
    }
  }
}

void read_section(Elf* elf, const GElf_Shdr& header, Elf_Data* data, Binary& binary) {
  if (header.sh_type == SHT_DYNAMIC) {
    GElf_Dyn entry;
    for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index) {
      if (entry.d_tag != DT_NEEDED) continue;
      binary.libraries.insert(string_at(elf, header.sh_link, entry.d_un.d_val));
    }
  } else if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB) {
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
      if (symbol.st_shndx == SHN_UNDEF) continue;
      binary.defined.insert(string_at(elf, header.sh_link, symbol.st_name));
    }
  }
}

}  // namespace

std::optional<Binary> read_binary(int descriptor) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> owner(elf_begin(descriptor, ELF_C_READ, nullptr),
                                                       elf_end);
  Elf* elf = owner.get();
  GElf_Ehdr file;
  if (gelf_getehdr(elf, &file) == nullptr) return std::nullopt;
  Binary binary;
  binary.is_x86_64 = file.e_machine == EM_X86_64 && gelf_getclass(elf) == ELFCLASS64;
  read_segments(elf, binary);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    binary.sections.insert(string_at(elf, file.e_shstrndx, header.sh_name));
    if (header.sh_type != SHT_PROGBITS) {
      read_section(elf, header, elf_getdata(section, nullptr), binary);
    }
  }
  return binary;
}

}  // namespace g1gc::cli
