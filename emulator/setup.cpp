#include "emulator/setup.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/functions.h"
#include "emulator/limits.h"
#include "kernel/metadata.h"
#include "kernel/wording.h"
#include "models/float_mode.h"

namespace wavecnt::inline emulator {
namespace {

constexpr uint32_t kPointerBytes = 8;

void PutNumber(std::vector<uint8_t>& bytes, size_t offset, uint64_t value, size_t size) {
  for (size_t byte = 0; byte < std::min(size, sizeof(value)) && offset + byte < bytes.size(); ++byte)
    bytes[offset + byte] = static_cast<uint8_t>(value >> 8 * byte);
}

uint64_t RoundedUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

bool Satisfies(const Fact& fact, uint32_t word) {
  using enum ScalarFunction;
  const std::strong_ordering order = static_cast<int32_t>(word) <=> static_cast<int32_t>(fact.value);
  const EnumSet<ScalarFunction> holding = std::is_lt(order) ? EnumSet<ScalarFunction>{kLess, kLessEqual, kNotEqual}
                                          : std::is_gt(order)
                                              ? EnumSet<ScalarFunction>{kGreater, kGreaterEqual, kNotEqual}
                                              : EnumSet<ScalarFunction>{kEqual, kLessEqual, kGreaterEqual};
  return holding.Has(fact.relation);
}

bool MayWriteGlobalMemory(const Operation& op) {
  const bool writes = op.traits.HasAny({Trait::kStore, Trait::kAtomic, Trait::kStoresFromLds, Trait::kTensor});
  return (writes && !op.IsLds() && !op.Has(Trait::kScratch)) || op.IsCall() || op.flow == Flow::kIndirectJump;
}

// A fragment with no descriptor is given its arguments in s[0:1], all its ids, and what compilers ask of MODE.
Descriptor DescriptorToRun(const Function& kernel, const Target& target) {
  if (kernel.descriptor) return *kernel.descriptor;
  Descriptor descriptor;
  descriptor.thread_dimensions = 3;
  descriptor.kernarg_pointer = 0;
  descriptor.workgroup_ids = {2, 3, 4};
  descriptor.mode = StartingMode(target, {.float_modes = 0xf0});
  return descriptor;
}

}  // namespace

LaunchSetup::LaunchSetup(LoadedProgram& loaded, const Function& kernel, const KernelLaunch& given_launch)
    : program(loaded.program()),
      target(program.target),
      launch(given_launch),
      descriptor(DescriptorToRun(kernel, target)),
      queues(loaded.QueuesOf(kernel)),
      image(loaded.image()),
      code(loaded.CodeOf(kernel)),
      memory(launch.made_up),
      has_facts(launch.heeds_facts && !program.is_binary() && program.annotations.size() > 1),
      ends_in_lds(!program.HasOperation(kernel, MayWriteGlobalMemory)),
      entry(kernel.entry()),
      kernel_(kernel) {
  const KernelMetadata* metadata = MetadataOf(program, kernel);
  CheckLaunch(metadata);
  if (const std::optional<uint64_t> address = EndOfPreloadHeader(program, kernel)) {
    const uint32_t after = program.InstructionAt(*address, entry);
    if (after != kNowhere) entry = after;
  }
  scratch_bytes = static_cast<uint32_t>(
      RoundedUp(descriptor.scratch_bytes + (descriptor.has_dynamic_stack ? RunLimits::kStackBytes : 0), 4));
  SizeArguments(metadata);
  for (const auto& [offset, byte] : launch.arguments) arguments_[offset] = byte;
  PlaceLds(metadata);
  if (!kernel.descriptor && launch.dynamic_lds_bytes == 0) lds_bytes = MostLdsBytes(target);
  if (metadata != nullptr) FillHiddenArguments(*metadata);
  FillPacket();
  MapMemory(loaded);
}

void LaunchSetup::Refuse(const std::string& reason) const {
  throw InputError(program.path(), 0, fmt::format("{} cannot be run: {}", Demangled(kernel_.name), reason));
}

void LaunchSetup::CheckLaunch(const KernelMetadata* metadata) const {
  if (!target.Has(Capability::kDisassembler)) Refuse("only gfx8 and later GPUs are emulated");
  if (std::ranges::min(launch.shape) < 1 || threads() > kMostWorkgroupThreads)
    Refuse(fmt::format("a workgroup has from 1 to {} threads", kMostWorkgroupThreads));
  if (metadata != nullptr && metadata->workgroup_size > 0 && threads() > metadata->workgroup_size)
    Refuse(fmt::format("its metadata allows {} threads in a workgroup, not {}", metadata->workgroup_size, threads()));
  for (size_t side = 0; side < launch.grid.size(); ++side) {
    if (uint64_t{launch.grid[side]} * static_cast<uint64_t>(launch.shape[side]) > UINT32_MAX)
      Refuse(fmt::format("a side of the grid has at most {} threads", UINT32_MAX));
  }
  if (static_cast<double>(launch.grid[0]) * launch.grid[1] * launch.grid[2] > UINT32_MAX && launch.sample.empty())
    Refuse(fmt::format("a grid has at most {} workgroups", UINT32_MAX));
  if (descriptor.scratch_bytes > RunLimits::kScratchBytes)
    Refuse(fmt::format("it asks for more than {} KiB of scratch for each thread", RunLimits::kScratchBytes >> 10));
  if (launch.buffers.size() + (launch.made_up ? launch.made_up->argument_offsets.size() : 0) > RunLimits::kBuffers)
    Refuse(fmt::format("it has more than {} buffers", RunLimits::kBuffers));
  for (const BoundBuffer& buffer : launch.buffers) {
    if (buffer.bytes.size() >= RunLimits::kBufferBytes)
      Refuse(fmt::format("buffer '{}' has {} GiB or more", buffer.name, RunLimits::kBufferBytes >> 30));
  }
}

// They reach as far as the metadata or the user says.
void LaunchSetup::SizeArguments(const KernelMetadata* metadata) {
  constexpr uint64_t kBytesIfNotStated = 4096;
  uint64_t size = metadata != nullptr && metadata->argument_bytes ? *metadata->argument_bytes : kBytesIfNotStated;
  const auto reach = [&](uint64_t offset, uint64_t bytes) { size = std::max(size, offset + bytes); };
  if (metadata != nullptr) {
    for (const KernelArgument& argument : metadata->arguments) reach(argument.offset, argument.size);
  }
  if (!launch.arguments.empty()) reach(launch.arguments.rbegin()->first, 1);
  for (const BoundBuffer& buffer : launch.buffers) reach(buffer.argument_offset, kPointerBytes);
  if (launch.made_up) {
    for (const uint32_t offset : launch.made_up->argument_offsets) reach(offset, kPointerBytes);
  }
  if (size > RunLimits::kArgumentBytes)
    Refuse(fmt::format("its arguments take more than {} KiB", RunLimits::kArgumentBytes >> 10));
  arguments_.resize(RoundedUp(size, 4));
}

// What is given for an argument that points to LDS is the size of its part, as in OpenCL.
void LaunchSetup::PlaceLds(const KernelMetadata* metadata) {
  constexpr uint64_t kAlignment = 16;
  std::vector<uint32_t> pointers;
  for (size_t index = 0; metadata != nullptr && index < metadata->arguments.size(); ++index) {
    if (metadata->arguments[index].kind == "dynamic_shared_pointer")
      pointers.push_back(metadata->arguments[index].offset);
  }
  const auto unsized = static_cast<uint64_t>(
      std::ranges::count_if(pointers, [&](uint32_t offset) { return ArgumentWord(offset) == 0; }));
  auto end = static_cast<uint64_t>(descriptor.lds_bytes);
  for (const uint32_t offset : pointers) {
    const uint64_t start = RoundedUp(end, kAlignment);
    end = start + (ArgumentWord(offset) != 0 ? ArgumentWord(offset) : launch.dynamic_lds_bytes / unsized);
    PutNumber(arguments_, offset, start, 4);
  }
  if (unsized == 0) end += launch.dynamic_lds_bytes;
  if (end > MostLdsBytes(target))
    Refuse(fmt::format("it would need {} bytes of LDS, and {} has {}", end, target.gpu->name, MostLdsBytes(target)));
  lds_bytes = static_cast<uint32_t>(end);
}

int LaunchSetup::Dimensions() const {
  const auto is_used = [&](size_t side) { return launch.grid[side] > 1 || launch.shape[side] > 1; };
  return is_used(2) ? 3 : is_used(1) ? 2 : 1;
}

// The others are 0: the offsets, the remainders, and the buffers of printf and of calls to the host.
void LaunchSetup::FillHiddenArguments(const KernelMetadata& metadata) {
  std::map<std::string, uint64_t> values = {{"hidden_grid_dims", Dimensions()},
                                            {"hidden_dynamic_lds_size", lds_bytes - descriptor.lds_bytes},
                                            {"hidden_shared_base", kLdsAperture},
                                            {"hidden_private_base", kScratchAperture},
                                            {"hidden_queue_ptr", kQueueAddress}};
  for (size_t side = 0; side < launch.grid.size(); ++side) {
    values[std::string("hidden_block_count_") + "xyz"[side]] = launch.grid[side];
    values[std::string("hidden_group_size_") + "xyz"[side]] = static_cast<uint64_t>(launch.shape[side]);
  }
  for (const KernelArgument& argument : metadata.arguments) {
    const auto value = values.find(argument.kind);
    if (value != values.end() && !launch.arguments.contains(argument.offset))
      PutNumber(arguments_, argument.offset, value->second, argument.size);
  }
}

// As HSA lays out a dispatch packet, and AMD's runtime a queue.
void LaunchSetup::FillPacket() {
  packet_.resize(64);
  PutNumber(packet_, 2, static_cast<uint64_t>(Dimensions()), 2);
  for (size_t side = 0; side < launch.grid.size(); ++side) {
    const auto size = static_cast<uint64_t>(launch.shape[side]);
    PutNumber(packet_, 4 + 2 * side, size, 2);
    PutNumber(packet_, 12 + 4 * side, size * launch.grid[side], 4);
  }
  PutNumber(packet_, 24, scratch_bytes, 4);
  PutNumber(packet_, 28, lds_bytes, 4);
  PutNumber(packet_, 40, kArgumentsAddress, kPointerBytes);
  queue_.resize(256);
  PutNumber(queue_, 0x40, kLdsAperture, 4);
  PutNumber(queue_, 0x44, kScratchAperture, 4);
}

void LaunchSetup::MapMemory(LoadedProgram& loaded) {
  // A made-up launch is one of many, and a library's code is too large to be copied for each.
  const size_t first_writable = launch.made_up ? image.first_writable() : 0;
  memory.Add({"the code object", loaded.FreshBytes(first_writable), {}, first_writable});
  memory.Add({"the arguments", arguments_});
  memory.Add({"the dispatch packet", packet_});
  memory.Add({"the queue", queue_});
  buffer_addresses = memory.Add(launch.buffers);
  for (size_t index = 0; index < launch.buffers.size(); ++index)
    PutNumber(arguments_, launch.buffers[index].argument_offset, buffer_addresses[index], kPointerBytes);
  for (const uint32_t offset : launch.made_up ? launch.made_up->argument_offsets : std::vector<uint32_t>())
    PutNumber(arguments_, offset, memory.Add({std::to_string(offset), {}, offset}), kPointerBytes);
  follows_atomics = launch.hand_offs != nullptr;
  written_regions = std::vector<std::atomic<bool>>(memory.regions().size());
  for (size_t region = 0; region < written_regions.size(); ++region) {
    const std::optional<uint32_t> argument = memory.regions()[region].made_up_argument;
    written_regions[region] = argument && std::ranges::count(launch.made_up->written_offsets, *argument) > 0;
  }
}

uint64_t LaunchSetup::workgroups() const {
  return launch.sample.empty() ? uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2] : launch.sample.size();
}

GridPoint LaunchSetup::PlaceOf(uint64_t workgroup) const {
  return launch.sample.empty() ? PlaceInGrid(launch.grid, workgroup) : launch.sample[workgroup];
}

std::string LaunchSetup::NameOfRegionAt(uint64_t address) const {
  const GlobalMemory::Region* region = memory.RegionAt(address);
  const bool is_buffer = std::cmp_greater_equal(region - memory.regions().data(), kFirstBufferRegion);
  return is_buffer ? "buffer " + region->name : region->name;
}

uint32_t LaunchSetup::ArgumentWord(uint32_t offset) const {
  uint32_t word = 0;
  if (uint64_t{offset} + sizeof(word) <= arguments_.size()) std::memcpy(&word, &arguments_[offset], sizeof(word));
  return word;
}

bool LaunchSetup::FactsHold(uint32_t at, const RegisterFile& registers) const {
  return std::ranges::all_of(program.annotation(at).facts, [&](const Fact& fact) {
    return Satisfies(
        fact, fact.registers.empty() ? ArgumentWord(fact.argument_offset) : registers.scalar(fact.registers.first));
  });
}

}  // namespace wavecnt::inline emulator
