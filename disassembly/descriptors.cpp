#include "disassembly/descriptors.h"

#include <fmt/core.h>

#include "disassembly/names.h"
#include "kernel/binary/descriptors.h"
#include "models/descriptor_fields.h"
#include "models/register_blocks.h"
#include "support/little_endian.h"

namespace wavecnt::inline disassembly {
namespace {

constexpr int kMostNamedSgprs = 102;

uint64_t MaskOf(const DescriptorField& field) { return ((uint64_t{1} << field.width) - 1) << field.bit; }

std::string Directives(std::string_view bytes, const Target& target) {
  Descriptor descriptor = DecodeDescriptor(bytes, target).descriptor;
  // The shared VGPRs have a directive of their own.
  if (HasSharedVgprs(target, descriptor.wave_size)) descriptor.vgprs -= (bytes[44] & 15) * kSharedVgprsInBlock;
  std::string text = fmt::format("  .amdhsa_next_free_vgpr {}\n  .amdhsa_next_free_sgpr {}\n", descriptor.vgprs,
                                 std::min(descriptor.sgprs, kMostNamedSgprs));
  for (const DescriptorField& field : DescriptorFields()) {
    const uint64_t value = (FromLittleEndian(bytes.substr(field.byte, 4)) & MaskOf(field)) >> field.bit;
    if (field.families.Has(target.family()) && (value != 0 || field.is_always_stated))
      text += fmt::format("  .amdhsa_{} {}\n", field.name, (value + field.bias) * field.scale);
  }
  return text + ".end_amdhsa_kernel\n";
}

// Without what the linker writes, or the hardware ignores.
std::string Essence(std::string_view bytes, const Target& target) {
  std::string essence(bytes);
  if (essence.size() < kDescriptorBytes) return "";
  if (kIgnoredSgprCount.families.Has(target.family())) {
    const uint64_t word = FromLittleEndian(bytes.substr(kIgnoredSgprCount.byte, 4));
    essence.replace(kIgnoredSgprCount.byte, 4, LittleEndian(word & ~MaskOf(kIgnoredSgprCount), 4));
  }
  return essence.erase(kDescriptorEntryOffset, 8);
}

using SymbolsByName = std::map<std::string, size_t, std::less<>>;

std::optional<ImageOffset> EntryOf(const ObjectImage& image, const SymbolsByName& symbols, ImageOffset descriptor,
                                   int64_t distance) {
  if (image.is_linked)
    return image.PlaceOf(image.sections[descriptor.section].address + descriptor.offset +
                         static_cast<uint64_t>(distance));
  const auto found = image.references.find({descriptor.section, descriptor.offset + kDescriptorEntryOffset});
  if (found == image.references.end())
    return ImageOffset{descriptor.section, descriptor.offset + static_cast<uint64_t>(distance)};
  const ImageReference& reference = found->second;
  const auto named = symbols.find(reference.symbol);
  std::optional<ImageOffset> entry = named == symbols.end() ? reference.place : image.symbols[named->second].place;
  if (entry) entry->offset += static_cast<uint64_t>(reference.addend) - kDescriptorEntryOffset;
  return entry;
}

}  // namespace

std::map<ImageOffset, Kernel> FindKernels(const Code& code, const AssemblerSettings& settings, ObjectImage& image) {
  SymbolsByName by_name;
  for (size_t index = 0; index < image.symbols.size(); ++index) by_name.emplace(image.symbols[index].name, index);
  std::map<ImageOffset, Kernel> kernels;
  for (size_t index = 0; index < image.symbols.size(); ++index) {
    const ImageSymbol symbol = image.symbols[index];
    if (!symbol.name.ends_with(".kd") || symbol.type == "@function" || !symbol.place) continue;
    const std::string name = symbol.name.substr(0, symbol.name.size() - 3);
    const std::string_view rest = image.sections[symbol.place->section].bytes;
    const std::string_view bytes = rest.substr(std::min<uint64_t>(symbol.place->offset, rest.size()), kDescriptorBytes);
    if (bytes.size() < kDescriptorBytes)
      throw StatementError(fmt::format("is damaged: the descriptor of {} is cut short", name));
    const StoredDescriptor stored = DecodeDescriptor(bytes, settings.target);
    const std::optional<ImageOffset> entry = EntryOf(image, by_name, *symbol.place, stored.entry_offset);
    if (!entry || !image.sections[entry->section].is_code || !code.IsBoundary(*entry))
      throw StatementError(
          fmt::format("cannot be written as assembly: the descriptor of {} leads to no instruction", name));
    Kernel& kernel = kernels[*symbol.place] = {index, *entry, stored.descriptor.preload_dwords > 0, ""};
    if (by_name.emplace(name, image.symbols.size()).second)
      image.symbols.push_back({name, entry, 0, "@function", symbol.binding, symbol.visibility});
    ImageSymbol& function = image.symbols[by_name[name]];
    const std::string directives = Directives(bytes, settings.target);
    const std::string trial = AssembleEach(settings, {{".amdhsa_kernel k\n" + directives}}, kDescriptorBytes).front();
    if (function.place != entry || function.binding != symbol.binding ||
        Essence(trial, settings.target) != Essence(bytes, settings.target))
      continue;
    kernel.block = fmt::format(".amdhsa_kernel {}\n{}", SpellName(name), directives);
    // The directive gives the descriptor the visibility of its function, and then protects that.
    function.visibility = symbol.visibility;
  }
  return kernels;
}

}  // namespace wavecnt::inline disassembly
