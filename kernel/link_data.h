// What an input holds besides its instructions: where they are placed, and what the loader and debugger are told.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "kernel/descriptor.h"
#include "kernel/launch_settings.h"
#include "kernel/origins.h"
#include "kernel/source.h"
#include "models/operation.h"

namespace wavecnt::inline kernel {

class MachineCode;
struct KernelTable;

inline constexpr uint64_t kMaxSectionBytes = uint64_t{1} << 31;

// The upper half of an address numbers its section, from 1.
inline uint64_t SectionStart(uint64_t number) { return number << 32; }
inline uint32_t SectionOf(uint64_t address) { return static_cast<uint32_t>(address >> 32); }
inline bool SameSection(uint64_t a, uint64_t b) { return SectionOf(a) == SectionOf(b); }

// Where a symbol that the file does not define is taken to lie, so that addresses made from it can be followed.
inline constexpr uint64_t kExternalAddress = uint64_t{0x7ffe} << 32;

// An address that the text gives as a label and a number of bytes, as `k + 12` does.
struct SymbolOffset {
  uint64_t label = 0;
  uint64_t address = 0;
  SourceLocation location = {};
};

// A count of bytes in text that a conditional has left out, or that follows a word that does not decode.
struct SkippedDistance {
  enum class Kind : uint8_t { kBranch, kGetPc, kAddend, kOrigin };

  Kind kind = Kind::kBranch;
  SourceLocation location = {};
  int words = 0;         // Of a branch.
  uint64_t address = 0;  // Where the text would be.
  bool is_undecoded = false;
};

struct LinkData {
  std::vector<Descriptor> descriptors;
  std::string metadata;    // The YAML of each .amdgpu_metadata in turn, or the MessagePack of each of a binary's notes.
  std::string plain_text;  // Of a text that is to run: its statements, with nothing left to expand.
  std::string features;    // As --mattr takes them, with which the code was read.
  LaunchSettings launch;
  Origins origins;
  std::vector<SymbolOffset> symbol_offsets;
  std::vector<SkippedDistance> skipped_distances;
  std::vector<std::pair<uint64_t, SourceLocation>>
      fixed_addresses;                        // Where each .org leads, or the text measures the code so far.
  std::vector<uint64_t> alignments;           // The aligned addresses in code, in order.
  std::vector<uint64_t> section_bases;        // As a binary or a listing gives them.
  std::shared_ptr<MachineCode> machine_code;  // Of a binary, or of the data among a text's code.
  // The statements into which a macro or a repeat put its arguments.
  absl::flat_hash_map<const Operation*, std::string> substituted;

  // metadata.h fills this in when it is first asked, from any thread.
  mutable std::once_flag is_indexed;
  mutable std::shared_ptr<const KernelTable> kernels;

  // The address that a disassembler shows. In text it counts from the start of the section.
  uint64_t ShownAddress(uint64_t address) const {
    return static_cast<uint32_t>(address) + (section_bases.empty() ? 0 : section_bases[SectionOf(address) - 1]);
  }
};

}  // namespace wavecnt::inline kernel
