#include "driver/run/timed_data.h"

#include <fmt/format.h>

#include <filesystem>

#include "driver/run/made_up_data.h"
#include "driver/run/path_print.h"
#include "emulator/limits.h"
#include "emulator/setup.h"
#include "kernel/metadata.h"
#include "sim/launch.h"

namespace wavecnt::inline driver {
namespace {

bool IsReadOnlyOnce(const std::string& path) {
  std::error_code is_not_there;
  return std::filesystem::is_other(path, is_not_there);
}

// Past every buffer, each in a place of its own, so that they do not seem to share lines.
uint64_t AddressWithNoMemory(size_t index) {
  return GlobalMemory::AddressOfRegion(LaunchSetup::kFirstBufferRegion + RunLimits::kBuffers + index);
}

// The number is far from 0 even once it has been divided by a tile's size, and has every low flag set.
KernelLaunch WithStandIns(KernelLaunch launch, std::span<const KernelParameter> changed, MadeUpData data) {
  constexpr uint64_t kStandInNumber = 0x1ffff;
  constexpr uint64_t kStandInFloat = 0x3ff000003f803c00;  // Near 1, whether its first 2, 4 or 8 bytes are taken.
  std::map<uint32_t, MadeUpData> kinds;
  for (const KernelParameter& parameter : changed) {
    if (parameter.is_pointer()) {
      kinds[parameter.offset] = data;
    } else {
      const bool is_float = parameter.kind == KernelParameter::Kind::kFloat;
      PutArgument(parameter.offset, parameter.size, is_float ? kStandInFloat : kStandInNumber, launch.arguments);
    }
  }
  if (!kinds.empty()) launch.made_up = MemoryOf(std::move(kinds));
  return launch;
}

std::string OptionsFor(std::span<const KernelParameter> parameters) {
  std::vector<std::string> options;
  for (const KernelParameter& parameter : parameters)
    options.push_back(parameter.is_pointer() ? "--buffer " + parameter.key : "--arg " + parameter.key);
  return fmt::format("{}", fmt::join(options, ", "));
}

}  // namespace

GivenArguments BindForTiming(const Program& program, const Function& kernel, const Options& options) {
  std::vector<BufferSetting> buffers = options.data.buffers;
  std::erase_if(buffers, [](const BufferSetting& buffer) { return ParseMadeUpSource(buffer.source).has_value(); });
  const KernelSignature signature(program, kernel);
  return signature.Bind(signature.Fitting(options.run.arguments), buffers);
}

TimedData::TimedData(const Program& program, const Function& kernel, GivenArguments given, uint64_t max_memory)
    : program_(program), kernel_(kernel), given_(std::move(given)) {
  BufferLoader loader(max_memory);
  for (const GivenBuffer& buffer : given_.buffers) {
    if (IsReadOnlyOnce(SourcePathOf(buffer.setting))) pipe_ = buffer.setting.source;
    if (pipe_.empty()) buffers_.push_back(LoadGivenBuffer(buffer, loader));
  }
}

// Nothing if the run stops.
std::optional<uint64_t> TimedData::PrintOf(KernelLaunch launch, bool skips_matrices) {
  try {
    WatchedLaunch watched(*loaded_, kernel_, std::move(launch), skips_matrices);
    return PathPrintOf(watched);
  } catch (const UnfinishedRun&) {
    return std::nullopt;
  }
}

void TimedData::RequireAllThatSteers(const KernelLaunch& launch, bool skips_matrices, uint64_t print) {
  const auto steers = [&](std::span<const KernelParameter> changed) {
    const auto differs = [&](MadeUpData data) {
      return PrintOf(WithStandIns(launch, changed, data), skips_matrices) != print;
    };
    // The kind of data matters only behind a pointer.
    return differs(MadeUpData::kIntegers) ||
           (std::ranges::any_of(changed, &KernelParameter::is_pointer) && differs(MadeUpData::kMixed));
  };
  if (given_.missing.empty() || !steers(given_.missing)) return;
  std::vector<KernelParameter> culprits;
  std::ranges::copy_if(given_.missing, std::back_inserter(culprits),
                       [&](const KernelParameter& parameter) { return steers({&parameter, 1}); });
  throw UnfinishedRun{kernel_.entry(), fmt::format("its path or its addresses also depend on what is not given: {}",
                                                   OptionsFor(culprits.empty() ? given_.missing : culprits))};
}

Recording& TimedData::Record(const Timing& timing, const SimulationOptions& options) {
  if (!pipe_.empty()) throw UnfinishedRun{kernel_.entry(), pipe_ + " can be read only once; give a file"};
  const Launch planned = PlanLaunch(program_, kernel_, MetadataOf(program_, kernel_), timing, options);
  KernelLaunch launch;
  launch.shape = planned.shape;
  launch.grid = options.grid.value_or(launch.grid);
  launch.dynamic_lds_bytes = static_cast<uint32_t>(planned.dynamic_lds_bytes.value_or(0));
  launch.arguments = given_.bytes;
  for (size_t index = 0; index < buffers_.size(); ++index) {
    BufferData& data = buffers_[index];
    // The caller's arrays are not the simulator's to write, even for a moment.
    if (const std::span<uint8_t> lent = std::exchange(data.lent, {}); !lent.empty())
      data.owned.assign(lent.begin(), lent.end());
    launch.buffers.push_back({given_.buffers[index].pointer.key, given_.buffers[index].pointer.offset, data.bytes()});
  }
  for (size_t index = 0; index < given_.missing.size(); ++index) {
    const KernelParameter& missing = given_.missing[index];
    if (missing.is_pointer()) PutArgument(missing.offset, missing.size, AddressWithNoMemory(index), launch.arguments);
  }
  try {
    loaded_.emplace(program_);
    const uint64_t print = PathPrintOf(watched_.emplace(*loaded_, kernel_, launch, false));
    watched_.reset();
    // Matrix instructions are most of the emulator's work, and seldom steer anything.
    const bool skips_matrices = program_.traits.HasAny({Trait::kMfma, Trait::kWmma}) && PrintOf(launch, true) == print;
    RequireAllThatSteers(launch, skips_matrices, print);
    watched_.emplace(*loaded_, kernel_, std::move(launch), skips_matrices);
  } catch (const InputError& error) {
    throw UnfinishedRun{kernel_.entry(), std::string(error.reason())};
  }
  const int64_t resident = options.grid ? DealGrid(planned, timing, options).per_round() : 1;
  return recording_.emplace(*watched_, timing, static_cast<uint64_t>(resident));
}

std::string TimedData::Sentence(const SimulationOptions& options) const {
  std::vector<std::string> names;
  names.reserve(given_.buffers.size());
  for (const GivenBuffer& buffer : given_.buffers) names.push_back(buffer.pointer.key);
  const bool lacks_some = std::ranges::any_of(given_.missing, &KernelParameter::is_pointer);
  return fmt::format("paths and addresses are those of a run{} on the buffer{} {}{}",
                     options.grid ? "" : " of one workgroup", names.size() == 1 ? "" : "s", fmt::join(names, ", "),
                     lacks_some ? "; other pointers lead to zeros" : "");
}

}  // namespace wavecnt::inline driver
