#include "kernel/binary/descriptors.h"

#include "kernel/binary/elf.h"
#include "models/float_mode.h"
#include "models/register_blocks.h"

namespace wavecnt::inline kernel {
namespace {

constexpr std::string_view kDescriptorNoun = "a kernel descriptor";

int Field(uint32_t word, int first, int width = 1) { return static_cast<int>(word >> first & ((1U << width) - 1)); }

int ByteCountAt(std::string_view bytes, size_t offset) {
  return static_cast<int>(std::min(NumberAt<uint32_t>(bytes, offset, kDescriptorNoun), 1U << 24));
}

// Both layouts keep the entry, the first resource word and the properties at the same offsets.
StoredDescriptor DecodeShared(std::string_view bytes, uint32_t lds_bytes, bool wave32, const Target& target) {
  const auto resources = NumberAt<uint32_t>(bytes, 48, kDescriptorNoun);
  const auto properties = NumberAt<uint16_t>(bytes, 56, kDescriptorNoun);
  Descriptor descriptor;
  descriptor.wave_size = !target.Has(Capability::kWave64) || (target.Has(Capability::kWave32) && wave32) ? 32 : 64;
  descriptor.vgprs = (Field(resources, 0, 6) + 1) * VgprsInBlock(target, descriptor.wave_size);
  descriptor.sgprs = (Field(resources, 6, 4) + 1) * 8 - kReservedSgprs;
  descriptor.lds_bytes = static_cast<int>(std::min(lds_bytes, 1U << 24));
  descriptor.workgroup_processor_mode =
      target.Has(Capability::kWorkgroupProcessor) ? Field(resources, 29) != 0 : target.Has(Capability::kWave32);
  descriptor.memory_ordered = !target.Has(Capability::kMemoryOrderedBit) || Field(resources, 30) != 0;
  const auto inputs = NumberAt<uint32_t>(bytes, 52, kDescriptorNoun);
  descriptor.thread_dimensions = 1 + Field(inputs, 11, 2);
  PlaceWorkgroupIds(
      Field(inputs, 1, 5),
      [&](size_t input) {
        if (input == kScratchWaveOffset) return Field(inputs, 0) != 0 && !target.Has(Capability::kOwnScratch);
        return Field(inputs, 7 + static_cast<int>(input)) != 0;
      },
      descriptor);
  descriptor.mode = StartingMode(target, {.float_modes = Field(resources, 12, 8),
                                          .dx10_clamp = Field(resources, 21) != 0,
                                          .ieee = Field(resources, 23) != 0,
                                          .saturates_f16 = Field(resources, 26) != 0});
  PlaceUserSgprs([&](size_t kind) { return Field(properties, static_cast<int>(kind)) != 0; }, descriptor);
  return {descriptor, NumberAt<int64_t>(bytes, 16, kDescriptorNoun)};
}

}  // namespace

StoredDescriptor DecodeDescriptor(std::string_view bytes, const Target& target) {
  const bool wave32 = Field(NumberAt<uint16_t>(bytes, 56, kDescriptorNoun), 10) != 0;
  StoredDescriptor stored = DecodeShared(bytes, NumberAt<uint32_t>(bytes, 0, kDescriptorNoun), wave32, target);
  stored.descriptor.scratch_bytes = ByteCountAt(bytes, 4);
  stored.descriptor.has_dynamic_stack = Field(NumberAt<uint16_t>(bytes, 56, kDescriptorNoun), 11) != 0;
  if (const int size = ByteCountAt(bytes, 8); size > 0) stored.descriptor.argument_bytes = size;
  if (target.Has(Capability::kUnifiedAccumulators)) {
    const auto resources = NumberAt<uint32_t>(bytes, 44, kDescriptorNoun);
    stored.descriptor.accum_offset = (Field(resources, 0, 6) + 1) * kAccumOffsetStep;
    stored.descriptor.splits_workgroups = Field(resources, 16) != 0;
  }
  if (HasSharedVgprs(target, stored.descriptor.wave_size))
    stored.descriptor.shared_vgprs = Field(NumberAt<uint32_t>(bytes, 44, kDescriptorNoun), 0, 4) * kSharedVgprsInBlock;
  stored.descriptor.vgprs += stored.descriptor.shared_vgprs;
  const auto preload = NumberAt<uint16_t>(bytes, 58, kDescriptorNoun);
  stored.descriptor.preload_dwords = std::min(Field(preload, 0, 7), 32);
  stored.descriptor.preload_offset = Field(preload, 7, 9);
  return stored;
}

StoredDescriptor DecodeOldDescriptor(std::string_view bytes, const Target& target) {
  const bool wave32 = NumberAt<uint8_t>(bytes, 103, kDescriptorNoun) == 5;  // As a power of two.
  StoredDescriptor stored = DecodeShared(bytes, NumberAt<uint32_t>(bytes, 64, kDescriptorNoun), wave32, target);
  stored.descriptor.scratch_bytes = ByteCountAt(bytes, 60);
  if (const int size = ByteCountAt(bytes, 72); size > 0) stored.descriptor.argument_bytes = size;
  stored.descriptor.has_dynamic_stack = Field(NumberAt<uint32_t>(bytes, 56, kDescriptorNoun), 20) != 0;
  return stored;
}

}  // namespace wavecnt::inline kernel
