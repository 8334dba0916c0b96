// LLVM's ELF reader, with its errors as ours. Everything here throws StatementError.
#pragma once

#include <fmt/core.h>
#include <llvm/Object/ELF.h>

#include <string_view>
#include <vector>

#include "kernel/input_error.h"

namespace wavecnt::inline kernel {

using Elf = llvm::object::ELF64LEFile;

inline void Require(llvm::Error error) {
  if (error) throw StatementError("is damaged: " + llvm::toString(std::move(error)));
}

template <typename Value>
Value Require(llvm::Expected<Value> expected) {
  Require(expected.takeError());
  return std::move(*expected);
}

inline std::string_view Slice(std::string_view bytes, uint64_t offset, uint64_t size, std::string_view what) {
  if (offset <= bytes.size() && size <= bytes.size() - offset) return bytes.substr(offset, size);
  throw StatementError(fmt::format("is cut short or damaged: {} lies past its end", what));
}

// In little-endian order.
template <typename Number>
Number NumberAt(std::string_view bytes, uint64_t offset, std::string_view what) {
  return llvm::support::endian::read<Number>(Slice(bytes, offset, sizeof(Number), what).data(),
                                             llvm::endianness::little);
}

inline bool IsElf(std::string_view bytes) { return bytes.starts_with(llvm::ELF::ElfMagic); }

inline std::string_view Contents(const Elf& elf, const Elf::Elf_Shdr& section) {
  if (section.sh_type == llvm::ELF::SHT_NOBITS) return {};
  return Slice({reinterpret_cast<const char*>(elf.base()), elf.getBufSize()}, section.sh_offset, section.sh_size,
               "a section");
}

// The bodies of the notes of this owner and type.
inline std::vector<std::string_view> FindNotes(const Elf& elf, std::string_view owner, uint32_t type) {
  std::vector<std::string_view> bodies;
  for (const Elf::Elf_Shdr& section : Require(elf.sections())) {
    if (section.sh_type != llvm::ELF::SHT_NOTE) continue;
    for (std::string_view rest = Contents(elf, section); rest.size() >= 12;) {
      const std::string_view name = Slice(rest, 12, NumberAt<uint32_t>(rest, 0, "a note"), "a note");
      const uint64_t start = 12 + llvm::alignTo(name.size(), 4);
      const std::string_view body = Slice(rest, start, NumberAt<uint32_t>(rest, 4, "a note"), "a note");
      if (name.substr(0, name.find('\0')) == owner && NumberAt<uint32_t>(rest, 8, "a note") == type)
        bodies.push_back(body);
      rest.remove_prefix(std::min<uint64_t>(rest.size(), start + llvm::alignTo(body.size(), 4)));
    }
    // Only in a damaged file do several sections hold them, and those may all be the same bytes.
    if (!bodies.empty()) break;
  }
  return bodies;
}

// The first of them; empty if there is none.
inline std::string_view FindNote(const Elf& elf, std::string_view owner, uint32_t type) {
  const std::vector<std::string_view> bodies = FindNotes(elf, owner, type);
  return bodies.empty() ? std::string_view() : bodies.front();
}

}  // namespace wavecnt::inline kernel
