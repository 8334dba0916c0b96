#include "driver/run/result_trial.h"

#include <fmt/format.h>

#include <set>

#include "analysis/call_trees.h"
#include "analysis/launch_shape.h"
#include "driver/input.h"
#include "driver/run/stored_values.h"
#include "emulator/run_kernel.h"
#include "kernel/metadata.h"
#include "kernel/wording.h"
#include "reports/finding_text.h"

namespace wavecnt::inline driver {
namespace {

using ResultKind = ComparedResults::Kind;
using WrittenPages = decltype(RunOutcome::made_up_pages);

// For one workgroup, on made-up data.
constexpr uint64_t kMostTrialInstructions = 1'000'000;
// A larger grid is sampled.
constexpr uint64_t kLargestWholeGrid = 16;
constexpr uint64_t kLargestWholeGridOnUsersData = 64;

// A made-up float that is taken for an index leads further from a pointer than this.
constexpr int64_t kFarthestTrialByte = int64_t{1} << 29;

constexpr auto kTrialPageBytes = static_cast<int64_t>(MadeUpMemory::kPageBytes);

// One version, with the launch that it gets.
struct TrialVersion {
  const Side& side;
  std::string_view name;
  RunRequest request = {};

  Descriptor descriptor() const { return side.function().descriptor.value_or(Descriptor()); }
  RunOutcome Run() const { return RunKernel(side.program(), side.function(), request); }
};

class ResultTrial {
 public:
  ResultTrial(const Side& before, const Side& after, const Options& options, TrialData data, bool is_users_data)
      : options_(options), data_(std::move(data)), before_{before, "old"}, after_{after, "new"} {
    results_.was_run = true;
    results_.is_on_users_data = is_users_data;
    results_.made_up = data_.made_up();
    ChooseGrid();
    for (TrialVersion* version : {&before_, &after_}) Prepare(*version);
  }

  uint64_t instructions() const { return instructions_; }

  ComparedResults Run() {
    try {
      const std::optional<WrittenPages> before = PagesOf(before_);
      const std::optional<WrittenPages> after = before ? PagesOf(after_) : std::nullopt;
      if (before && after) Judge(*before, *after);
    } catch (const InputError& error) {
      results_.kind = ResultKind::kUnknown;
      results_.reason = fmt::format("a version cannot be run: {}", error.reason());
    }
    return results_;
  }

 private:
  void NoteMadeUp(std::string part) {
    if (std::ranges::count(results_.made_up, part) == 0) results_.made_up.push_back(std::move(part));
  }

  void ChooseGrid() {
    const bool has_rows = before_.descriptor().workgroup_ids[1] && after_.descriptor().workgroup_ids[1];
    grid_ = options_.run.grid.value_or(GridPoint{2, has_rows ? 2U : 1U, 1});
    if (!options_.run.grid) NoteMadeUp(has_rows ? "--grid 2,2" : "--grid 2");
    workgroups_ = uint64_t{grid_[0]} * grid_[1] * grid_[2];
    if (workgroups_ > (results_.is_on_users_data ? kLargestWholeGridOnUsersData : kLargestWholeGrid)) {
      sample_ = {{0, 0, 0}, {grid_[0] / 2, grid_[1] / 2, grid_[2] / 2}, {grid_[0] - 1, grid_[1] - 1, grid_[2] - 1}};
      sample_.erase(std::unique(sample_.begin(), sample_.end()), sample_.end());
    }
  }

  void Prepare(TrialVersion& version) {
    const Program& program = version.side.program();
    const KernelMetadata* metadata = MetadataOf(program, version.side.function());
    KernelLaunch& launch = version.request.launch;
    const ChosenShape chosen = ChooseShape(program, version.side.function(), metadata, {options_.run.shape});
    launch.shape = chosen.shape;
    if (chosen.source != ShapeSource::kStated)
      NoteMadeUp(fmt::format("--workgroup-size {}",
                             fmt::join(std::span(chosen.shape).first(chosen.shape[1] > 1 ? 2 : 1), ",")));
    launch.grid = grid_;
    launch.sample = sample_;
    launch.arguments = data_.arguments();
    // A kernel whose LDS is all dynamic, and of a size that nothing states, gets all that there is.
    const auto own_lds = static_cast<uint32_t>(version.descriptor().lds_bytes);
    const bool points_to_lds = metadata != nullptr && std::ranges::count(metadata->arguments, "dynamic_shared_pointer",
                                                                         &KernelArgument::kind) > 0;
    const uint32_t most = MostLdsBytes(program.target);
    launch.dynamic_lds_bytes = own_lds == 0 || points_to_lds ? most - std::min(most, (own_lds + 255) & ~255U) : 0;
    if (metadata != nullptr && metadata->dynamic_lds_bytes)
      launch.dynamic_lds_bytes = static_cast<uint32_t>(*metadata->dynamic_lds_bytes);
    if (options_.run.dynamic_lds_bytes)
      launch.dynamic_lds_bytes = static_cast<uint32_t>(*options_.run.dynamic_lds_bytes);
    MadeUpMemory& memory = launch.made_up.emplace();
    for (const auto& [offset, pointer] : data_.pointers()) memory.argument_offsets.push_back(offset);
    memory.fill = [this](MadeUpMemory::Place place, std::span<uint8_t> bytes) {
      has_far_access_ = has_far_access_ || std::abs(place.second) > kFarthestTrialByte / kTrialPageBytes;
      data_.Fill(place.first, place.second * kTrialPageBytes, bytes);
    };
    version.request.rules = {Rule::kUnchecked, Rule::kDeadlock, Rule::kInstructionLimit};
    const uint64_t usual = results_.is_on_users_data ? version.request.max_instructions : kMostTrialInstructions;
    version.request.max_instructions = options_.max_workgroup_instructions.value_or(usual);
  }

  RunOutcome Count(RunOutcome outcome) {
    instructions_ += outcome.instructions;
    return outcome;
  }

  // Nothing if it does not finish.
  std::optional<WrittenPages> PagesOf(const TrialVersion& version) {
    RunOutcome outcome = Count(version.Run());
    if (outcome.is_finished) return std::move(outcome.made_up_pages);
    results_.reason = fmt::format("the {} version did not finish{}", version.name,
                                  outcome.faults.empty() ? "" : ": " + outcome.faults.front().message);
    return std::nullopt;
  }

  MadeUpMemory::Page PageAt(const WrittenPages& pages, MadeUpMemory::Place place) {
    if (const auto found = pages.find(place); found != pages.end()) return found->second;
    MadeUpMemory::Page page = {};
    data_.Fill(place.first, place.second * kTrialPageBytes, page.bytes);
    return page;
  }

  // By the offset of the pointer.
  std::map<uint32_t, StoredValues> Gather(const WrittenPages& before, const WrittenPages& after) {
    std::set<MadeUpMemory::Place> places;
    for (const WrittenPages* pages : {&before, &after}) {
      for (const auto& [place, page] : *pages) places.insert(place);
    }
    std::map<uint32_t, StoredValues> buffers;
    for (const MadeUpMemory::Place& place : places) {
      const MadeUpMemory::Page a = PageAt(before, place);
      const MadeUpMemory::Page b = PageAt(after, place);
      const auto is_written = a.is_written | b.is_written;
      for (size_t first = 0; first < a.bytes.size(); first += StoredValues::kBytes) {
        bool has_any = false;
        for (size_t at = first; at < first + StoredValues::kBytes; ++at) has_any = has_any || is_written[at];
        if (!has_any) continue;
        StoredValues& stored = buffers[place.first];
        stored.places.push_back(place.second * kTrialPageBytes + static_cast<int64_t>(first));
        for (size_t at = first; at < first + StoredValues::kBytes; ++at) {
          stored.before.push_back(a.bytes[at]);
          stored.after.push_back(b.bytes[at]);
          stored.is_written.push_back(is_written[at]);
          has_other_places_ = has_other_places_ || a.is_written[at] != b.is_written[at];
        }
      }
    }
    return buffers;
  }

  // For each buffer, how far the first store of the grid's last workgroup lies from that of its first.
  std::map<uint32_t, int64_t> StridesOf(TrialVersion version) {
    const auto first_stores = [&](GridPoint workgroup) {
      version.request.launch.sample = {workgroup};
      std::map<uint32_t, int64_t> firsts;
      for (const auto& [place, page] : Count(version.Run()).made_up_pages) {
        size_t at = 0;
        while (at + 1 < page.bytes.size() && !page.is_written[at]) ++at;
        firsts.try_emplace(place.first, place.second * kTrialPageBytes + static_cast<int64_t>(at));
      }
      return firsts;
    };
    std::map<uint32_t, int64_t> origins = first_stores({0, 0, 0});
    std::map<uint32_t, int64_t> strides;
    for (const auto& [offset, first] : first_stores({grid_[0] - 1, grid_[1] - 1, grid_[2] - 1}))
      strides[offset] = first - origins[offset];
    for (const auto& [offset, origin] : origins) strides.try_emplace(offset, INT64_MAX);
    return strides;
  }

  // Whether a workgroup of one version may have been given other work than that of the other.
  bool MayDivideWorkOtherwise() {
    if (before_.request.launch.shape != after_.request.launch.shape) return true;
    if (!has_other_places_) return false;
    const auto resources = [](const TrialVersion& version) {
      return std::tuple(version.descriptor().vgprs, version.descriptor().lds_bytes,
                        version.request.launch.dynamic_lds_bytes);
    };
    if (resources(before_) != resources(after_)) return true;
    const std::map<uint32_t, int64_t> others = StridesOf(after_);
    return std::ranges::any_of(StridesOf(before_), [&](const std::pair<const uint32_t, int64_t>& stride) {
      return others.contains(stride.first) && others.at(stride.first) != stride.second;
    });
  }

  // Empty if there is none.
  std::string FirstDifference(const std::map<uint32_t, StoredValues>& buffers) const {
    const auto has = [&](const auto& wanted) { return HasOperationWithCallees(before_.side, wanted); };
    ValueRules rules = {nullptr, has([](const Operation& op) {
                          return op.flops > 0 || op.traits.HasAny({Trait::kTranscendental, Trait::kFloatAtomic});
                        }),
                        has([](const Operation& op) { return op.Has(Trait::kDouble); }), options_.tolerance};
    for (const auto& [offset, stored] : buffers) {
      const TrialPointer& pointer = data_.pointers().at(offset);
      rules.type = pointer.type;
      if (const std::optional<ValueDifference> difference = CompareStoredValues(stored, rules)) {
        return fmt::format("buffer {} differs in {} of {}; at byte {} it was {} and is {}", pointer.key,
                           difference->differing, Counted(difference->values, "stored value"), difference->first_byte,
                           difference->before, difference->after);
      }
    }
    return "";
  }

  static std::optional<RunFault> FirstFaultOf(TrialVersion version, Rules rules) {
    version.request.rules = rules;
    // The limit on a whole diff's instructions is for the runs that are compared.
    RunOutcome outcome = version.Run();
    for (RunFault& fault : outcome.faults) {
      const bool is_ignored = version.side.program().annotation(fault.instruction).ignored.rules.Has(fault.rule);
      if (rules.Has(fault.rule) && !is_ignored) return std::move(fault);
    }
    return std::nullopt;
  }

  // A launch that was made up may be one that the kernel was never meant for. Empty if it shows no fault.
  std::string FaultOfOldVersion() {
    const std::optional<RunFault> fault =
        FirstFaultOf(before_, {Rule::kLdsRace, Rule::kLdsBounds, Rule::kUnsetLds, Rule::kUnsetRegister});
    return fault ? std::string(RuleName(fault->rule)) : "";
  }

  // Empty if the new version keeps those rules, or if the old one breaks one too.
  std::string NewFault(Rules rules) {
    const std::optional<RunFault> fault = FirstFaultOf(after_, rules);
    if (!fault || FirstFaultOf(before_, rules)) return "";
    return fmt::format("the new version breaks the rule {} at {}: {}", RuleName(fault->rule),
                       PlaceName(after_.side.program(), fault->instruction), fault->message);
  }

  // What nothing has set is 0 in a run, and anything on a GPU. So equal bytes may be only luck.
  void JudgeEqualStores() {
    results_.reason = NewFault({Rule::kUnsetRegister, Rule::kUnsetLds});
    results_.kind = results_.reason.empty() ? ResultKind::kSame : ResultKind::kDifferent;
    if (results_.kind == ResultKind::kDifferent) return;
    results_.reason = sample_.empty() ? "in " + Counted(workgroups_, "workgroup")
                                      : fmt::format("in {} of {} workgroups", sample_.size(), workgroups_);
  }

  void Judge(const WrittenPages& before, const WrittenPages& after) {
    const std::map<uint32_t, StoredValues> buffers = Gather(before, after);
    const std::string difference = FirstDifference(buffers);
    const bool is_whole_launch = options_.run.grid && sample_.empty();
    if (buffers.empty()) {
      results_.reason = "neither version stored anything";
    } else if (difference.empty()) {
      JudgeEqualStores();
    } else if (has_far_access_ && !results_.is_on_users_data) {
      results_.reason = "an address lies far from its pointer, as if made-up memory gave an index; give --buffer";
    } else if (!is_whole_launch && MayDivideWorkOtherwise()) {
      results_.reason = "the two differ in their tile or their workgroup's shape, and the whole launch was not run";
    } else if (const std::string fault = results_.made_up.empty() ? "" : FaultOfOldVersion(); !fault.empty()) {
      results_.reason = fmt::format("the old version breaks the rule {} on this launch", fault);
    } else {
      results_.kind = ResultKind::kDifferent;
      const std::string cause = NewFault({Rule::kLdsBounds, Rule::kUnsetRegister, Rule::kUnsetLds});
      results_.reason = cause.empty() ? difference : fmt::format("{}; {}", difference, cause);
    }
  }

  const Options& options_;
  TrialData data_;
  TrialVersion before_;
  TrialVersion after_;
  GridPoint grid_ = {};
  uint64_t workgroups_ = 0;
  std::vector<GridPoint> sample_;
  bool has_other_places_ = false;
  bool has_far_access_ = false;
  uint64_t instructions_ = 0;
  ComparedResults results_;
};

}  // namespace

TriedResults TryBothVersions(const Side& before, const Side& after, const Options& options, TrialData data,
                             bool is_users_data) {
  ResultTrial trial(before, after, options, std::move(data), is_users_data);
  return {trial.Run(), trial.instructions()};
}

bool HasOperationWithCallees(const Side& side, const std::function<bool(const Operation&)>& wanted) {
  const Program& program = side.program();
  return std::ranges::any_of(CallTrees(program, {side.index}).front(),
                             [&](uint32_t index) { return program.HasOperation(program.functions[index], wanted); });
}

}  // namespace wavecnt::inline driver
