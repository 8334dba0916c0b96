#include "lanes/dispatch.h"

#include <fmt/core.h>
#include <algorithm>
#include "kernel/metadata.h"

namespace wavecnt {
namespace {

// Made-up upper words, as the apertures are. Each pointer's lower word is 0.
constexpr uint32_t kArguments = 0x7001;
constexpr uint32_t kPacket = 0x7002;
constexpr uint32_t kQueue = 0x7003;

constexpr int kUsualThreads = 256;
// Along one side of a grid. Compilers do not know that a thread's global id is positive, and their code shows it.
constexpr uint32_t kMostWorkgroups = 1 << 20;

}  // namespace

const KernelMetadata* KernelIndex::Find(const Function& function) const {
  std::call_once(is_read_, [&] {
    for (const KernelMetadata& kernel : ReadKernelMetadata(program_)) kernels_.emplace(kernel.name, kernel);
  });
  const auto found = kernels_.find(function.name);
  return found == kernels_.end() ? nullptr : &found->second;
}

std::optional<Dispatch> Dispatch::Of(const Program& program, const Function& function, const KernelIndex& index) {
  const LaunchSettings& settings = program.link->launch;
  if (function.callable || (!function.descriptor && !settings.shape)) return std::nullopt;
  Descriptor descriptor = function.descriptor.value_or(Descriptor());
  if (!function.descriptor)
    descriptor.thread_dimensions = (*settings.shape)[2] > 1 ? 3 : (*settings.shape)[1] > 1 ? 2 : 1;
  Dispatch dispatch(program.target, std::move(descriptor), index.Find(function));
  dispatch.ChooseShape(settings.shape);
  PlaceArguments(settings.arguments, dispatch.metadata_, dispatch.given_);
  dispatch.FillHiddenArguments();
  return dispatch;
}

void Dispatch::ChooseShape(const std::optional<WorkgroupShape>& given) {
  const std::optional<WorkgroupShape> required = metadata_ == nullptr ? std::nullopt : metadata_->required_shape;
  if (required || given) {
    shape_ = required ? *required : *given;
    shape_source_ = ShapeSource::kStated;
    return;
  }
  const int largest = metadata_ == nullptr ? 0 : metadata_->workgroup_size;
  const bool is_default = largest == 0 || metadata_->has_default_limit;
  shape_[0] = is_default ? kUsualThreads : largest;
  if (!is_default && KnowsIds()) shape_source_ = ShapeSource::kLargest;
}

Dispatch Dispatch::Smaller() const {
  Dispatch smaller = *this;
  smaller.shape_[0] = std::min(shape_[0], 2 * target_.wave_size);
  smaller.FillHiddenArguments();
  return smaller;
}

void Dispatch::FillHiddenArguments() {
  if (metadata_ == nullptr) return;
  const auto put = [&](const KernelArgument& argument, uint32_t value) {
    for (uint32_t byte = 0; byte < std::min(argument.size, 4U); ++byte)
      hidden_[argument.offset + byte] = static_cast<uint8_t>(value >> 8 * byte);
  };
  // Pointers to LDS share out what the kernel itself leaves.
  const auto pointers =
      static_cast<uint32_t>(std::ranges::count(metadata_->arguments, "dynamic_shared_pointer", &KernelArgument::kind));
  uint32_t next = std::min((static_cast<uint32_t>(descriptor_.lds_bytes) + 255) & ~255U, MostLdsBytes(target_));
  const uint32_t share = (MostLdsBytes(target_) - next) / std::max(pointers, 1U) & ~255U;
  for (const KernelArgument& argument : metadata_->arguments) {
    const std::string_view kind = argument.kind;
    if (kind == "dynamic_shared_pointer") put(argument, std::exchange(next, next + share));
    if (kind == "hidden_shared_base") put(argument, kLdsBase);
    if (kind == "hidden_private_base") put(argument, kScratchBase);
    // The last workgroup of a grid is taken to be whole.
    const bool is_size = kind.starts_with("hidden_group_size_") || kind.starts_with("hidden_remainder_");
    if (is_size && KnowsIds() && kind.back() >= 'x' && kind.back() <= 'z')
      put(argument, static_cast<uint32_t>(shape_[static_cast<size_t>(kind.back() - 'x')]));
  }
}

std::string Dispatch::ArgumentName(uint32_t offset) const {
  for (size_t index = 0; metadata_ != nullptr && index < metadata_->arguments.size(); ++index) {
    const KernelArgument& argument = metadata_->arguments[index];
    if (argument.offset == offset && !argument.name.empty()) return argument.name;
  }
  return fmt::format("the argument at {}", offset);
}

Word Dispatch::Argument(WaveValues& values, uint32_t offset) const {
  KnownBits bits;
  for (uint32_t byte = 0; byte < 4; ++byte) {
    const ArgumentBytes& from = given_.contains(offset + byte) ? given_ : hidden_;
    if (const auto found = from.find(offset + byte); found != from.end()) {
      bits.known |= 255U << 8 * byte;
      bits.value |= uint32_t{found->second} << 8 * byte;
    }
  }
  return WaveValues::With(bits, values.Input(Source::kArgument, {offset}));
}

std::optional<Word> Dispatch::Constant(WaveValues& values, Wide address) const {
  if (!address.low.is_number()) return std::nullopt;
  const uint32_t offset = address.low.bits;
  if (address.high == kArguments) return Argument(values, offset);
  if (address.high == kPacket && KnowsIds() && offset == 4) return static_cast<uint32_t>(shape_[0] | shape_[1] << 16);
  if (address.high == kPacket && KnowsIds() && offset == 8) return static_cast<uint32_t>(shape_[2]);
  if (address.high == kQueue && (offset == 0x40 || offset == 0x44)) return offset == 0x40 ? kLdsBase : kScratchBase;
  if (address.high == kPacket || address.high == kQueue)
    return values.Input(Source::kLaunch, {address.low, address.high});
  return std::nullopt;
}

Word Dispatch::ThreadIds(WaveValues& values, size_t wave, int reg) const {
  const bool is_packed = target_.Has(Capability::kPackedThreadIds);
  const int dimension = reg - kVgpr0;
  if (dimension >= (is_packed ? 1 : descriptor_.thread_dimensions)) return values.unknown();
  Lanes lanes = {};
  for (size_t lane = 0; lane < values.wave_size(); ++lane) {
    const auto thread = static_cast<int>(wave * values.wave_size() + lane);
    std::array<int, 3> ids = {thread % shape_[0], thread / shape_[0] % shape_[1],
                              thread / shape_[0] / shape_[1] % shape_[2]};
    std::fill(ids.begin() + std::clamp(descriptor_.thread_dimensions, 1, 3), ids.end(), 0);
    const int id = is_packed ? ids[0] | ids[1] << 10 | ids[2] << 20 : ids[static_cast<size_t>(dimension)];
    lanes[lane] =
        KnowsIds() ? KnownBits::Of(static_cast<uint32_t>(id)) : KnownBits{is_packed ? ~0U << 30 : ~0U << 10, 0};
  }
  return values.Vector(lanes);
}

Word Dispatch::Initial(WaveValues& values, size_t wave, int reg) const {
  if (reg >= kVgpr0) return ThreadIds(values, wave, reg);
  if (reg == kExec || reg == kExec + 1) {
    const int lanes =
        std::min(threads() - static_cast<int>(wave) * target_.wave_size, target_.wave_size) - 32 * (reg - kExec);
    return static_cast<uint32_t>((uint64_t{1} << std::clamp(lanes, 0, 32)) - 1);
  }
  for (const auto& [first, high] :
       {std::pair(descriptor_.kernarg_pointer, kArguments), std::pair(descriptor_.dispatch_pointer, kPacket),
        std::pair(descriptor_.queue_pointer, kQueue)}) {
    if (first == reg || first == reg - 1) return first == reg ? 0 : high;
  }
  if (const std::optional<uint32_t> offset = PreloadedArgument(descriptor_, reg)) return Argument(values, *offset);
  // With no descriptor to say what it is, it may be the wave's number.
  const Word input = values.Input(has_descriptor() ? Source::kLaunch : Source::kLanes, {static_cast<uint32_t>(reg)});
  if (reg == kTtmp0 + 8 && target_.Has(Capability::kIdsInTrapRegisters))
    return WaveValues::With({31U << 25, static_cast<uint32_t>(wave) << 25}, input);
  const int first_id = descriptor_.preload_first_sgpr + descriptor_.preload_dwords;
  const bool may_be_id =
      target_.Has(Capability::kIdsInTrapRegisters) ? reg == kTtmp0 + 9 : reg >= first_id && reg < kSgprCount;
  if (may_be_id && has_descriptor()) return input & (kMostWorkgroups - 1);
  return reg == kScc ? input & 1 : input;
}

}  // namespace wavecnt
