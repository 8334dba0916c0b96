#include "driver/function_pairs.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "analysis/call_trees.h"
#include "driver/device_choice.h"
#include "driver/fingerprints.h"
#include "driver/launch_check.h"
#include "driver/simulate_buffer.h"
#include "driver/traced_program.h"
#include "kernel/wording.h"

namespace wavecnt::inline driver {
namespace {

// Up to this many, even functions that are the same are checked and timed.
constexpr size_t kFewFunctions = 64;

struct Entry {
  std::string name;
  std::string target;
  FunctionFingerprint fingerprint;
  size_t program = 0;  // Its number in the input.
  Side side;
};

struct Catalogue {
  std::vector<Entry> entries;
  std::set<std::string> notes;
  std::set<std::string> unread;
};

// With the functions that are selected, and those of them that `simulate` runs.
using SelectionVisitor = std::function<void(Program, const std::vector<uint32_t>&, const std::vector<uint32_t>&)>;

void ForEachSelection(const KernelFiles& input, const Options& options, const SelectionVisitor& visit,
                      const UnreadListener& on_unread = {}) {
  if (input.is_trace()) {
    const ThreadTrace trace(input.path, options.read.on_include);
    TracedProgram traced =
        LoadTracedProgram(trace, trace.Read(options.engine.value_or(trace.engines().front())), options);
    return visit(std::move(traced.program), {traced.function}, {traced.function});
  }
  const auto select = [&](Program program) {
    const std::vector<uint32_t> selected = RequireFunctions(program, options);
    const std::vector<uint32_t> run = FunctionsToRun(program, options);
    visit(std::move(program), selected, run);
  };
  for (const Buffer& file : input.files) ForEachProgramForDevice(file, options, select, on_unread);
}

Catalogue CatalogueOf(const KernelFiles& input, const Options& options, Fingerprinter& fingerprinter,
                      LaunchCheck& launch) {
  Catalogue catalogue;
  size_t programs = 0;
  size_t runs = 0;
  const auto add = [&](const Program& program, const std::vector<uint32_t>& selected,
                       const std::vector<uint32_t>& run) {
    for (const std::string& note : program.sources->notes)
      catalogue.notes.insert(fmt::format("{}: note: {}", input.path, note));
    // A kernel is no sounder than what it calls.
    std::set<uint32_t> reached;
    for (const std::vector<uint32_t>& tree : CallTrees(program, selected)) reached.insert(tree.begin(), tree.end());
    const std::vector<uint32_t> functions(reached.begin(), reached.end());
    const std::vector<FunctionFingerprint> prints = fingerprinter.Of(program, functions);
    const std::vector<std::optional<CodePrint>> code = options.compares_results
                                                           ? CodePrintsOf(program, functions)
                                                           : std::vector<std::optional<CodePrint>>(functions.size());
    for (size_t number = 0; number < functions.size(); ++number) {
      Side side = {.index = functions[number], .code = code[number]};
      if (std::ranges::binary_search(run, side.index)) side.run = runs++;
      catalogue.entries.push_back(
          {program.functions[side.index].name, std::string(program.target.gpu->name), prints[number], programs, side});
    }
    launch.Add(program, run);
    ++programs;
  };
  ForEachSelection(input, options, add, [&](std::string_view reason) { catalogue.unread.emplace(reason); });
  return catalogue;
}

// A library may have several functions of one name, so those that agree in the most are paired first.
enum class Likeness : uint8_t { kName, kTarget, kRole, kFingerprint };

auto KeyOf(const Entry& entry, Likeness likeness) {
  return std::tuple(std::string_view(entry.name), likeness >= Likeness::kTarget ? std::string_view(entry.target) : "",
                    likeness >= Likeness::kRole && entry.side.run.has_value(),
                    likeness >= Likeness::kFingerprint ? entry.fingerprint.whole : 0);
}

const Entry* OnlyKernel(const std::vector<Entry>& entries) {
  const auto is_run = [](const Entry& entry) { return entry.side.run.has_value(); };
  return std::ranges::count_if(entries, is_run) == 1 ? &*std::ranges::find_if(entries, is_run) : nullptr;
}

// For each entry after, its twin before or null.
std::vector<const Entry*> Twins(const std::vector<Entry>& before, const std::vector<Entry>& after) {
  std::vector<const Entry*> twins(after.size());
  std::set<const Entry*> taken;
  if (const Entry* kernel = OnlyKernel(after); kernel != nullptr && OnlyKernel(before) != nullptr)
    taken.insert(twins[static_cast<size_t>(kernel - after.data())] = OnlyKernel(before));
  for (const Likeness likeness : {Likeness::kFingerprint, Likeness::kRole, Likeness::kTarget, Likeness::kName}) {
    std::multimap<decltype(KeyOf(before.front(), likeness)), const Entry*> left;
    for (const Entry& entry : before) {
      if (!taken.contains(&entry)) left.emplace(KeyOf(entry, likeness), &entry);
    }
    for (size_t index = 0; index < after.size(); ++index) {
      const auto key = KeyOf(after[index], likeness);
      const auto found = left.lower_bound(key);
      if (twins[index] != nullptr || found == left.end() || found->first != key) continue;
      taken.insert(twins[index] = found->second);
      left.erase(found);
    }
  }
  return twins;
}

bool IsUnchanged(const Entry& before, const Entry& after) {
  const bool has_other_code = before.side.code && after.side.code && before.side.code->code != after.side.code->code;
  return before.fingerprint.whole == after.fingerprint.whole && !has_other_code;
}

// By the number of a program, the sides that need it.
using WantedPrograms = std::map<size_t, std::vector<Side*>>;

void ReadAgain(const KernelFiles& input, const Options& options, const WantedPrograms& wanted,
               std::deque<Version>& versions) {
  if (wanted.empty()) return;
  size_t number = 0;
  ForEachSelection(input, options, [&](Program program, const auto& /*selected*/, const auto& /*run*/) {
    const auto found = wanted.find(number++);
    if (found == wanted.end()) return;
    const Version& version = versions.emplace_back(std::move(program));
    for (Side* side : found->second) side->version = &version;
  });
}

}  // namespace

PairedFunctions PairFunctions(const KernelFiles& before, const KernelFiles& after, const Options& options) {
  Fingerprinter fingerprinter;
  LaunchCheck launch(options.run.arguments);
  Catalogue own = CatalogueOf(before, options, fingerprinter, launch);
  const Catalogue other = CatalogueOf(after, options, fingerprinter, launch);
  launch.Finish();
  const std::vector<const Entry*> twins = Twins(own.entries, other.entries);
  PairedFunctions paired;
  paired.pairs.reserve(own.entries.size() + other.entries.size());  // Their sides must stay where they are.
  WantedPrograms old_programs;
  WantedPrograms new_programs;
  for (size_t index = 0; index < other.entries.size(); ++index) {
    const Entry& entry = other.entries[index];
    const Entry* twin = twins[index];
    FunctionPair& pair = paired.pairs.emplace_back(FunctionPair{entry.name, entry.target});
    pair.is_passed_over = other.entries.size() > kFewFunctions && twin != nullptr && IsUnchanged(*twin, entry);
    Side& side = pair.after.emplace(entry.side);
    if (!pair.is_passed_over || (options.limits.max_cycles && side.run)) new_programs[entry.program].push_back(&side);
    if (twin == nullptr) continue;
    pair.changed_settings = ChangedSettings(twin->fingerprint, entry.fingerprint);
    pair.has_other_run_annotations = twin->fingerprint.run_annotations != entry.fingerprint.run_annotations;
    Side& old_side = pair.before.emplace(twin->side);
    if (!pair.is_passed_over) old_programs[twin->program].push_back(&old_side);
  }
  const std::set<const Entry*> taken(twins.begin(), twins.end());
  for (const Entry& entry : own.entries) {
    if (!taken.contains(&entry)) paired.pairs.push_back({entry.name, entry.target, entry.side});
  }
  ReadAgain(before, options, old_programs, paired.versions);
  ReadAgain(after, options, new_programs, paired.versions);
  own.notes.insert(other.notes.begin(), other.notes.end());
  paired.notes.assign(own.notes.begin(), own.notes.end());
  std::ranges::set_difference(other.unread, own.unread, std::back_inserter(paired.unread));
  return paired;
}

}  // namespace wavecnt::inline driver
