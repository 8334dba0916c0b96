// What an input holds besides its instructions: where they are placed, and what the loader and debugger are told.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernel/descriptor.h"
#include "kernel/origins.h"

namespace wavecnt {

class MachineCode;

inline constexpr uint64_t kMaxSectionBytes = uint64_t{1} << 31;

// The upper half of an address numbers its section, from 1.
inline uint64_t SectionStart(uint64_t number) { return number << 32; }
inline uint32_t SectionOf(uint64_t address) { return static_cast<uint32_t>(address >> 32); }
inline bool SameSection(uint64_t a, uint64_t b) { return SectionOf(a) == SectionOf(b); }

struct LinkData {
  std::vector<Descriptor> descriptors;
  std::string metadata;  // The text of .amdgpu_metadata, or a binary's MessagePack.
  Origins origins;
  std::vector<uint64_t> section_bases;        // As a binary or a listing gives them.
  std::shared_ptr<MachineCode> machine_code;  // Of a binary, or of the data among a text's code.

  // The address that a disassembler shows. In text it counts from the start of the section.
  uint64_t ShownAddress(uint64_t address) const {
    return static_cast<uint32_t>(address) + (section_bases.empty() ? 0 : section_bases[SectionOf(address) - 1]);
  }
};

}  // namespace wavecnt
