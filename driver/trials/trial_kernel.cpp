#include "driver/trials/trial_kernel.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "driver/run/fault_findings.h"
#include "driver/trials/likely_shapes.h"
#include "kernel/argument_values.h"
#include "kernel/metadata.h"

namespace wavecnt::inline driver {
namespace {

int64_t WholeValueOf(const MadeUpNumber& number, const WorkgroupShape& shape) {
  using enum MadeUpNumber::Unit;
  const int span = ThreadsOf(shape) == shape[0] ? shape[0] : 2 * shape[0];
  if (number.unit == kPair) return std::llround(number.count * span) * ((int64_t{1} << 32) + 1);
  const int unit = number.unit == kRow       ? shape[0]
                   : number.unit == kThreads ? ThreadsOf(shape)
                   : number.unit == kSpan    ? span
                                             : 1;
  return std::llround(number.count * unit);
}

template <typename Sides>
std::string SidesText(const Sides& sides, const char* separator) {
  return fmt::format("{}", fmt::join(std::span(sides).first(sides[2] > 1 ? 3 : sides[1] > 1 ? 2 : 1), separator));
}

}  // namespace

TrialKernel::TrialKernel(const Program& program, const Function& kernel, const Function& code)
    : program_(program),
      kernel_(kernel),
      code_(code),
      metadata_(MetadataOf(program, kernel)),
      settings_(program.link->launch.For(kernel.name)),
      signature_(program, kernel),
      steering_(FindSteering(program, code, metadata_, signature_.parameters())),
      uses_lds_(
          own_lds_bytes() > 0 ||
          program.HasOperation(code, [](const Operation& op) { return op.IsLds() && op.Has(Trait::kTouchesLds); })),
      dynamic_lds_(FindDynamicLds()) {
  std::erase_if(settings_.arguments,
                [&](const ArgumentSetting& setting) { return MisfitOf(setting, kernel.name, metadata_).has_value(); });
  PlaceArguments(settings_.arguments, metadata_, given_);
  FindShapes();
}

void TrialKernel::FindShapes() {
  const ChosenShape chosen = ChooseShape(program_, kernel_, metadata_, {settings_.shape});
  is_shape_stated_ = chosen.source == ShapeSource::kStated;
  if (is_shape_stated_) {
    shapes_ = {chosen.shape};
    return;
  }
  ShapeClues clues = {.dimensions = std::clamp(kernel_.descriptor->thread_dimensions, 1, 3),
                      .lds_bytes = kernel_.descriptor->lds_bytes};
  if (metadata_ != nullptr && metadata_->workgroup_size > 0) {
    clues.most_threads = metadata_->workgroup_size;
    clues.is_limit_authors = !metadata_->has_default_limit && clues.most_threads < kMostWorkgroupThreads;
  }
  if (clues.is_limit_authors) authors_limit_ = clues.most_threads;
  shapes_ = LikelyShapes(clues);
}

bool TrialKernel::HasArgument(std::string_view kind) const {
  return metadata_ != nullptr && std::ranges::count(metadata_->arguments, kind, &KernelArgument::kind) > 0;
}

// A compiler lists the hidden size of dynamic LDS if the kernel has some, and uses any hidden argument.
DynamicLds TrialKernel::FindDynamicLds() const {
  if (settings_.dynamic_lds_bytes || (metadata_ != nullptr && metadata_->dynamic_lds_bytes))
    return DynamicLds::kSettled;
  if ((own_lds_bytes() == 0 && uses_lds_) || HasArgument("dynamic_shared_pointer") ||
      HasArgument("hidden_dynamic_lds_size"))
    return DynamicLds::kUsed;
  return HasArgument("hidden_block_count_x") ? DynamicLds::kSettled : DynamicLds::kPossible;
}

MadeUpLaunch TrialKernel::FirstLaunch() const {
  using enum MadeUpNumber::Unit;
  MadeUpLaunch launch = {.shape = shapes_.front(),
                         .grid = settings_.grid.value_or(GridPoint{1, 1, 1}),
                         .scalars = {},
                         .data = {},
                         .has_all_lds = dynamic_lds_ == DynamicLds::kUsed};
  double next_float = 0.5;
  for (size_t index = 0; index < parameters().size(); ++index) {
    const KernelParameter& parameter = parameters()[index];
    const ParameterRole& role = steering_.roles[index];
    if (given_.contains(parameter.offset)) continue;
    if (parameter.is_pointer()) {
      launch.data[index] = role.leads_to_indices ? MadeUpData::kIntegers : MadeUpData::kFloats;
    } else if (parameter.kind == KernelParameter::Kind::kFloat && parameter.size > 1) {
      launch.scalars[index] = {next_float, kFloat};
      next_float += 0.5;  // The ends of a range must differ.
    } else {
      // A radius or a count of bins is small. A length is long enough for a loop over tiles to go round twice, and a
      // count of steps need not be so large for that.
      const bool counts_steps = role.decides_control && !role.bounds_grid && !role.bounds_threads;
      launch.scalars[index] = role.places_in_lds ? MadeUpNumber{4, kOne}
                              : counts_steps     ? MadeUpNumber{32, kOne}
                                                 : MadeUpNumber{2, kSpan};
    }
  }
  return launch;
}

// Its type is seldom stated, so the bits of the constants must tell.
std::vector<MadeUpNumber> TrialKernel::ValuesForBranches(size_t index) const {
  const KernelParameter& parameter = parameters()[index];
  using enum MadeUpNumber::Unit;
  constexpr int32_t kLargestInteger = 1 << 16;
  const bool is_float = parameter.kind == KernelParameter::Kind::kFloat;
  const ParameterRole& role = steering_.roles[index];
  const bool is_size = role.places_in_lds || role.bounds_threads;
  const bool may_be_float = is_float || (parameter.type.empty() && parameter.size == sizeof(float) && !is_size);
  std::vector<MadeUpNumber> values;
  for (const uint32_t bits : role.compared_with) {
    const auto integer = static_cast<int32_t>(bits);
    const double real = std::bit_cast<float>(bits);
    if (!is_float && -kLargestInteger <= integer && integer <= kLargestInteger) {
      for (const int step : {0, 1, -1}) values.push_back({static_cast<double>(integer + step), kOne});
    } else if (may_be_float && std::isnormal(std::bit_cast<float>(bits))) {
      for (const double factor : {2.0, 1.0, 0.5}) values.push_back({real * factor, kFloat});
    }
  }
  if (!is_float) values.insert(values.end(), {{0, kOne}, {1, kOne}});
  if (may_be_float) values.insert(values.end(), {{2, kFloat}, {0, kFloat}, {-1, kFloat}});
  if (!is_float && role.places_in_lds) std::erase_if(values, [](const MadeUpNumber& value) { return value.count < 1; });
  return values;
}

uint32_t TrialKernel::DynamicBytes(const MadeUpLaunch& launch) const {
  // Each part that an argument points to is aligned, which takes some room.
  constexpr uint32_t kUnit = 1024;
  const uint32_t most = MostLdsBytes(program_.target);
  const uint32_t taken = own_lds_bytes() + (HasArgument("dynamic_shared_pointer") ? kUnit : 0);
  if (launch.has_all_lds) return (most - std::min(most, taken)) / kUnit * kUnit;
  const int stored = metadata_ == nullptr ? 0 : metadata_->dynamic_lds_bytes.value_or(0);
  return static_cast<uint32_t>(settings_.dynamic_lds_bytes.value_or(stored));
}

std::string TrialKernel::ValueText(const MadeUpLaunch& launch, size_t parameter) const {
  const KernelParameter& stated = parameters()[parameter];
  const MadeUpNumber& number = launch.scalars.at(parameter);
  if (number.unit == MadeUpNumber::Unit::kFloat) {
    if (stated.is_stated && stated.kind == KernelParameter::Kind::kFloat) return fmt::format("{:#}", number.count);
    return fmt::format("f{}:{}", 8 * stated.size, number.count);
  }
  const int64_t most = stated.size == 1 ? 1 : stated.size == 2 ? INT16_MAX : INT64_MAX;
  return fmt::format("{}{}", stated.is_stated ? "" : "i32:", std::min(WholeValueOf(number, launch.shape), most));
}

KernelLaunch TrialKernel::Realise(const MadeUpLaunch& launch) const {
  KernelLaunch real;
  real.shape = launch.shape;
  real.grid = launch.grid;
  real.dynamic_lds_bytes = DynamicBytes(launch);
  real.arguments = given_;
  real.heeds_facts = real.stops_at_overrun = real.stops_when_stuck = true;
  if (is_grid_stated()) real.sample = {{0, 0, 0}};
  for (const auto& [index, number] : launch.scalars) {
    const KernelParameter& parameter = parameters()[index];
    const uint64_t bits =
        BitsOfArgument(ParseArgumentSetting("0=" + ValueText(launch, index)), parameter.size, parameter.type)
            .value_or(0);
    for (uint32_t byte = 0; byte < parameter.size; ++byte)
      real.arguments.try_emplace(parameter.offset + byte, static_cast<uint8_t>(bits >> 8 * byte));
  }
  std::map<uint32_t, MadeUpData> kinds;
  for (const auto& [index, kind] : launch.data) kinds[parameters()[index].offset] = kind;
  real.made_up = MemoryOf(std::move(kinds));
  return real;
}

bool TrialKernel::RestsOnGrid(const MadeUpLaunch& launch) const {
  return launch.grid != settings_.grid && (steering_.by_grid || launch.grid != GridPoint{1, 1, 1});
}

ShowingRun TrialKernel::Describe(const MadeUpLaunch& launch) const {
  ShowingRun run = {{"--kernel", kernel_.name, "--grid", SidesText(launch.grid, ","), "--workgroup-size",
                     SidesText(launch.shape, ",")}};
  const auto add = [&](const char* flag, std::string value) {
    run.options.insert(run.options.end(), {flag, std::move(value)});
  };
  std::vector<std::string> made_up;
  if (!is_shape_stated_) made_up.push_back(fmt::format("a workgroup of {} threads", SidesText(launch.shape, "x")));
  if (DynamicBytes(launch) > 0) add("--lds", std::to_string(DynamicBytes(launch)));
  if (RestsOnGrid(launch)) made_up.push_back(fmt::format("a grid of {}", SidesText(launch.grid, "x")));
  for (const ArgumentSetting& setting : settings_.arguments) add("--arg", ArgumentOptionText(setting));
  for (const auto& [index, number] : launch.scalars) {
    const KernelParameter& parameter = parameters()[index];
    add("--arg", parameter.key + "=" + ValueText(launch, index));
    const bool is_named = parameter.key != std::to_string(parameter.offset);
    if (steering_.roles[index].matters())
      made_up.push_back(
          fmt::format("{}{} = {}", is_named ? "" : "the argument at offset ", parameter.key, ValueText(launch, index)));
  }
  for (const auto& [index, kind] : launch.data)
    add("--buffer", parameters()[index].key + "=" + SourceOfMadeUpData(kind));
  if (!launch.data.empty()) made_up.emplace_back("the data");
  run.made_up = fmt::format("{}", fmt::join(made_up, ", "));
  return run;
}

bool TrialKernel::IsSteeredByGuess(const MadeUpLaunch& launch) const {
  return !is_shape_stated_ || steering_.by_data || RestsOnGrid(launch) ||
         std::ranges::any_of(launch.scalars,
                             [&](const auto& scalar) { return steering_.roles[scalar.first].matters(); });
}

}  // namespace wavecnt::inline driver
