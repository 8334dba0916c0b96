#include "disassembly/disassemble.h"

#include <fmt/format.h>

#include <bit>
#include <set>

#include "disassembly/descriptors.h"
#include "disassembly/statements.h"
#include "kernel/binary/machine_code.h"
#include "kernel/binary/sweep.h"
#include "models/descriptor_fields.h"
#include "support/little_endian.h"
#include "support/scan.h"

namespace wavecnt::inline disassembly {
namespace {

constexpr uint64_t kEntryAlignment = 256;
constexpr size_t kBytesInLine = 32;
constexpr size_t kLeastFill = 16;

AssemblerSettings SettingsFor(const Target& target, const ObjectImage& image) {
  std::vector<std::string> features;
  std::string_view rest = image.target_id;
  for (TakeUntil(rest, ':'); !rest.empty();) {
    const std::string_view setting = TakeUntil(rest, ':');
    features.push_back(setting.back() + std::string(setting.substr(0, setting.size() - 1)));
  }
  if (target.HasBothWaveSizes() && target.wave_size == 64) features.emplace_back("+wavefrontsize64");
  return {target, fmt::format("{}", fmt::join(features, ",")),
          fmt::format(".amdhsa_code_object_version {}\n.amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n", image.version,
                      image.target_id)};
}

class Writer {
 public:
  explicit Writer(const Program& program)
      : image_(ReadImage(program.link->machine_code->object())),
        settings_(SettingsFor(program.target, image_)),
        code_(program, image_),
        kernels_(FindKernels(code_, settings_, image_)),
        names_(image_),
        statements_(SpellInstructions(code_, SymbolicOperands(code_, names_), settings_)) {}

  std::string Write() && {
    NameWhatDataRefersTo();
    text_ = fmt::format("; llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={}{}{} -filetype=obj k.s -o k.o{}\n",
                        settings_.target.gpu->name, settings_.features.empty() ? "" : " -mattr=", settings_.features,
                        image_.is_linked ? " && ld.lld -shared k.o -o k.co" : "");
    if (image_.has_debug_information) text_ += "; The object's debug information is left out.\n";
    text_ += settings_.prologue + names_.Declarations();
    const std::optional<std::string> metadata =
        image_.only_metadata.empty() ? std::nullopt : SpellMetadata(settings_, image_.only_metadata);
    // A descriptor's directive needs its function to have been declared.
    for (const bool is_code : {true, false}) {
      for (uint32_t index = 0; index < image_.sections.size(); ++index) {
        const ImageSection& section = image_.sections[index];
        if (section.is_code == is_code && !(metadata && section.type == "@note")) WriteSection(index);
      }
    }
    return metadata ? text_ + "\n" + *metadata : std::move(text_);
  }

 private:
  void NameWhatDataRefersTo() {
    for (const auto& [place, kernel] : kernels_) {
      aligned_.insert(kernel.entry);
      const ImageOffset second = {kernel.entry.section, kernel.entry.offset + SecondEntryOffset(settings_.target)};
      if (kernel.preloads_arguments && code_.IsBoundary(second)) aligned_.insert(second);
      if (!kernel.block.empty()) continue;
      image_.references[{place.section, place.offset + kDescriptorEntryOffset}] = {
          names_.LabelAt(kernel.entry), {}, kDescriptorEntryOffset, "@rel64", 8, true};
    }
    for (auto [field, reference] : image_.references) {
      if (image_.sections[field.section].is_code || IsInBlock(field)) continue;
      if (reference.symbol.empty() && image_.sections[reference.place.section].is_code) {
        reference.place.offset += static_cast<uint64_t>(std::exchange(reference.addend, 0));
        if (reference.is_relative || !code_.IsBoundary(reference.place))
          throw StatementError("cannot be written as assembly: its data holds an address that is no instruction's");
      }
      fields_[field] = {reference.size, names_.Spell(reference)};
    }
    for (const auto& [place, marks] : names_.marks()) {
      if (!code_.IsBoundary(place) || (IsInBlock(place) && !kernels_.contains(place)))
        throw StatementError("cannot be written as assembly: a symbol lies inside an instruction or a descriptor");
    }
  }

  bool IsInBlock(ImageOffset place) const {
    const auto after = kernels_.upper_bound(place);
    if (after == kernels_.begin()) return false;
    const auto& [start, kernel] = *std::prev(after);
    return !kernel.block.empty() && start.section == place.section && place.offset < start.offset + kDescriptorBytes;
  }

  void WriteSection(uint32_t index) {
    const ImageSection& section = image_.sections[index];
    const bool is_repeat = !section_names_.insert(section.name).second;
    text_ +=
        fmt::format("\n.section {},\"{}\",{}{}\n.p2align {}\n", SpellName(section.name), section.flags, section.type,
                    is_repeat ? fmt::format(",unique,{}", index) : "", std::countr_zero(section.alignment));
    for (ImageOffset place = {index, 0};;) {
      const uint64_t taken = WriteMarks(place);
      if (place.offset == section.size) return;
      place.offset += taken > 0 ? taken : WriteRun(place, NextMark(place));
    }
  }

  // Returns the bytes that it has written.
  uint64_t WriteMarks(ImageOffset place) {
    const auto kernel = kernels_.find(place);
    const bool has_block = kernel != kernels_.end() && !kernel->second.block.empty();
    if (kernel != kernels_.end() && place.offset > 0 && place.offset % kDescriptorBytes == 0) text_ += ".p2align 6\n";
    text_ += names_.Definitions(place, has_block ? &image_.symbols[kernel->second.descriptor] : nullptr);
    if (has_block) {
      text_ += kernel->second.block;
      return kDescriptorBytes;
    }
    const auto field = fields_.find(place);
    if (field == fields_.end()) return 0;
    const auto& [size, text] = field->second;
    if (NextMark(place) < place.offset + size)
      throw StatementError("cannot be written as assembly: a symbol lies inside an address in its data");
    text_ += fmt::format("  {} {}\n", size == 8 ? ".quad" : ".long", text);
    return size;
  }

  uint64_t NextMark(ImageOffset place) const {
    ImageOffset next = {place.section, image_.sections[place.section].size};
    if (const auto mark = names_.marks().upper_bound(place); mark != names_.marks().end())
      next = std::min(next, mark->first);
    if (const auto field = fields_.upper_bound(place); field != fields_.end()) next = std::min(next, field->first);
    if (const auto entry = aligned_.upper_bound(place); entry != aligned_.end()) next = std::min(next, *entry);
    return next.offset;
  }

  // From one mark to the next. Returns its length.
  uint64_t WriteRun(ImageOffset from, uint64_t end) {
    const ImageSection& section = image_.sections[from.section];
    const bool is_aligned = aligned_.contains({from.section, end}) && end % kEntryAlignment == 0;
    const uint64_t filled = section.is_code ? FillStart(from, end) : end;
    if (section.bytes.empty()) {
      text_ += fmt::format("  .zero {}\n", end - from.offset);
    } else {
      WriteCodeAndData(from, filled);
    }
    const auto marks = names_.marks().find({from.section, end});
    // An alignment takes the last of the fill, so that what is before it can grow.
    const uint64_t kept = is_aligned ? (end - filled) / kEntryAlignment * kEntryAlignment : end - filled;
    const uint64_t word = filled < end ? FromLittleEndian(section.bytes.substr(filled, 4)) : 0;
    if (kept > 0) text_ += fmt::format("  .fill {}, 4, {:#x}\n", kept / 4, word);
    for (size_t index = 0; marks != names_.marks().end() && index < marks->second.ending.size(); ++index)
      text_ += fmt::format(".size {0}, .-{0}\n", SpellName(marks->second.ending[index]->name));
    if (is_aligned) text_ += filled < end ? fmt::format(".p2alignl 8, {:#x}\n", word) : ".p2align 8\n";
    return end - from.offset;
  }

  // Where the padding starts that ends a run of code. Control does not run into it.
  uint64_t FillStart(ImageOffset from, uint64_t end) const {
    const std::string_view bytes = image_.sections[from.section].bytes;
    const auto marks = names_.marks().find({from.section, end});
    if (end - from.offset < 4 || (marks != names_.marks().end() && !marks->second.ending.empty())) return end;
    const std::string_view word = bytes.substr(end - 4, 4);
    uint64_t start = end;
    while (IsFiller(word) && start >= from.offset + 4 && bytes.substr(start - 4, 4) == word) start -= 4;
    while (start < end && !code_.IsBoundary({from.section, start})) start += 4;
    const uint32_t next = code_.InstructionFrom({from.section, start});
    const bool is_entered =
        next < code_.size() && code_.PlaceOf(next) == ImageOffset{from.section, start} &&
        (code_.program().instructions[next].is_target || (next > 0 && code_.program().op(next - 1).CanFallThrough()));
    return is_entered ? end : start;
  }

  void WriteCodeAndData(ImageOffset place, uint64_t end) {
    const ImageSection& section = image_.sections[place.section];
    for (uint32_t at = code_.InstructionFrom(place); place.offset < end;) {
      const ImageOffset next =
          std::min(at < code_.size() ? code_.PlaceOf(at) : ImageOffset{place.section, end}, {place.section, end});
      if (next == place) {
        text_ += fmt::format("  {:<60} ; {:#x}\n", statements_[at], section.address + place.offset);
        place = code_.PlaceAfter(at++);
      } else {
        WriteData(section.bytes.substr(place.offset, next.offset - place.offset));
        place = next;
      }
    }
  }

  void WriteData(std::string_view bytes) {
    while (!bytes.empty()) {
      const size_t zeros = std::min(bytes.find_first_not_of('\0'), bytes.size()) / 4 * 4;
      const size_t length = zeros >= kLeastFill ? zeros
                            : bytes.size() < 4  ? bytes.size()
                                                : std::min(bytes.size() / 4 * 4, kBytesInLine);
      text_ += zeros >= kLeastFill ? fmt::format("  .zero {}\n", zeros)
                                   : fmt::format("  {}\n", SpellBytes(bytes.substr(0, length)));
      bytes.remove_prefix(length);
    }
  }

  ObjectImage image_;
  AssemblerSettings settings_;
  Code code_;
  std::map<ImageOffset, Kernel> kernels_;
  Names names_;
  std::vector<std::string> statements_;
  std::set<ImageOffset> aligned_;
  std::map<ImageOffset, std::pair<uint32_t, std::string>> fields_;  // The addresses in data, each with its size.
  std::set<std::string> section_names_;
  std::string text_;
};

}  // namespace

std::string Disassemble(const Program& program) {
  try {
    return Writer(program).Write();
  } catch (const StatementError& error) {
    throw InputError(program.path(), 0, error.what());
  }
}

}  // namespace wavecnt::inline disassembly
