#include "driver/function_pairs.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "driver/device_choice.h"
#include "kernel/wording.h"
#include "reports/diff/outline.h"

namespace wavecnt::inline driver {
namespace {

// Up to this many, even functions that are the same are checked and timed.
constexpr size_t kFewFunctions = 64;

struct Entry {
  std::string name;
  std::string target;
  uint64_t fingerprint = 0;
  size_t program = 0;  // Its number in the input.
  uint32_t function = 0;
};

std::vector<Entry> Survey(const Buffer& input, const Options& options, std::set<std::string>& notes) {
  std::vector<Entry> entries;
  size_t number = 0;
  ForEachProgramForDevice(input, options, [&](Program program) {
    for (const std::string& note : program.sources->notes) notes.insert(fmt::format("{}: note: {}", input.path, note));
    for (const uint32_t index : FunctionsMatching(program, options.kernels.value_or("*"))) {
      const Function& function = program.functions[index];
      entries.push_back(
          {function.name, std::string(program.target.gpu->name), FingerprintOf(program, function), number, index});
    }
    ++number;
  });
  return entries;
}

// For each entry after, its twin before or null. Equal ones go first, since a library may have several of one name.
std::vector<const Entry*> Twins(const std::vector<Entry>& before, const std::vector<Entry>& after) {
  if (before.size() == 1 && after.size() == 1) return {before.data()};
  std::vector<const Entry*> twins(after.size());
  std::set<const Entry*> taken;
  for (int looseness = 0; looseness < 3; ++looseness) {
    const auto key = [&](const Entry& entry) {
      return std::tuple(std::string_view(entry.name), looseness < 2 ? std::string_view(entry.target) : "",
                        looseness < 1 ? entry.fingerprint : 0);
    };
    std::multimap<decltype(key(before.front())), const Entry*> left;
    for (const Entry& entry : before) {
      if (!taken.contains(&entry)) left.emplace(key(entry), &entry);
    }
    for (size_t index = 0; index < after.size(); ++index) {
      const auto found = left.lower_bound(key(after[index]));
      if (twins[index] != nullptr || found == left.end() || found->first != key(after[index])) continue;
      taken.insert(twins[index] = found->second);
      left.erase(found);
    }
  }
  return twins;
}

using Wanted = std::map<size_t, const Version*>;

void Keep(const Buffer& input, const Options& options, Wanted& wanted, std::deque<Version>& versions) {
  size_t number = 0;
  if (wanted.empty()) return;
  ForEachProgramForDevice(input, options, [&](Program program) {
    if (const auto found = wanted.find(number++); found != wanted.end())
      found->second = &versions.emplace_back(std::move(program));
  });
}

}  // namespace

PairedFunctions PairFunctions(const Buffer& before, const Buffer& after, const Options& options) {
  std::set<std::string> notes;
  const std::vector<Entry> own = Survey(before, options, notes);
  const std::vector<Entry> other = Survey(after, options, notes);
  const std::vector<const Entry*> twins = Twins(own, other);
  const auto is_looked_at = [&](size_t index) {
    return other.size() <= kFewFunctions || twins[index] == nullptr ||
           twins[index]->fingerprint != other[index].fingerprint || twins[index]->target != other[index].target;
  };
  Wanted old_programs;
  Wanted new_programs;
  for (size_t index = 0; index < other.size(); ++index) {
    if (is_looked_at(index)) new_programs[other[index].program] = nullptr;
    if (is_looked_at(index) && twins[index] != nullptr) old_programs[twins[index]->program] = nullptr;
  }
  PairedFunctions paired = {{}, {}, {notes.begin(), notes.end()}};
  Keep(before, options, old_programs, paired.versions);
  Keep(after, options, new_programs, paired.versions);
  for (size_t index = 0; index < other.size(); ++index) {
    const Entry* twin = twins[index];
    FunctionPair& pair = paired.pairs.emplace_back(FunctionPair{other[index].name, other[index].target});
    if (!is_looked_at(index)) continue;
    std::tie(pair.after, pair.after_index) = std::pair(new_programs[other[index].program], other[index].function);
    if (twin != nullptr)
      std::tie(pair.before, pair.before_index) = std::pair(old_programs[twin->program], twin->function);
  }
  const std::set<const Entry*> taken(twins.begin(), twins.end());
  for (const Entry& entry : own) {
    if (!taken.contains(&entry))
      paired.pairs.push_back({.name = entry.name, .target = entry.target, .is_removed = true});
  }
  return paired;
}

}  // namespace wavecnt::inline driver
