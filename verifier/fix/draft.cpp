#include "verifier/fix/draft.h"

#include <algorithm>
#include <set>

#include "analysis/load.h"
#include "verifier/analyses.h"
#include "verifier/fix/corrections.h"
#include "verifier/fix/layout_check.h"

namespace wavecnt::inline verifier {
namespace {

// A line in a macro is rewritten only if all its expansions agree on how.
Patch PatchOfCorrections(const Sites& sites, const std::map<uint32_t, std::string>& statements) {
  Patch patch = {&sites};
  for (const auto& [at, statement] : statements) {
    const auto agrees = [&, wanted = &statement](uint32_t member) {
      return statements.contains(member) && statements.at(member) == *wanted;
    };
    if (sites.Of(at) == at && std::ranges::all_of(sites.Members(at), agrees)) patch.changes[at].instead = statement;
  }
  return patch;
}

// Which edit is at fault is not known.
Distance Everywhere(std::string reason, std::optional<SourceLocation> location = {}) {
  return {0, UINT64_MAX, {location, std::move(reason)}};
}

void NoteInputLines(const Program& input, const Correspondence& from_input, Program& after) {
  std::vector<uint32_t>& lines = after.sources->input_lines;
  for (uint32_t at = 0; at < after.instructions.size(); ++at) {
    if (after.instructions[at].location.file != 0) continue;
    lines.resize(std::max<size_t>(lines.size(), after.line(at) + 1));
    lines[after.line(at)] = input.line(from_input.origin[at]);
  }
}

std::shared_ptr<ProgramAnalyses> Analysed(Program program) {
  struct AnalysedProgram {
    explicit AnalysedProgram(Program own) : program(std::move(own)), analyses(program) {}
    Program program;
    ProgramAnalyses analyses;
  };
  const auto both = std::make_shared<AnalysedProgram>(std::move(program));
  return {both, &both->analyses};
}

}  // namespace

Draft::Draft(const Program& input, const Constraints& constraints, const ReadOptions& options)
    : input_(&input),
      constraints_(&constraints),
      options_(&options),
      current_(std::make_shared<ProgramAnalyses>(input)),
      from_input_(Correspondence::Identity(input.instructions.size())),
      blockers_(input.instructions.size()) {
  const Distance* last = nullptr;
  for (const Distance& distance : constraints.distances) {
    if (distance.is_known || (last != nullptr && last->begin == distance.begin && last->end == distance.end)) continue;
    Block(distance);
    last = &distance;
  }
  Refresh();
}

const Program& Draft::program() const { return current_->program(); }

bool Draft::Try(const Patch& patch) {
  const std::vector<Distance> damage = Write(patch);
  if (!damage.empty()) Refuse(patch, damage);
  Refresh();
  return damage.empty();
}

std::vector<Distance> Draft::Write(const Patch& patch) {
  try {
    Program after = ReadProgram(PatchedFile(patch), *options_);
    const std::optional<Correspondence> step = Correspond(patch, after);
    if (!step) return {Everywhere("the edit changes what else the text expands to")};
    Correspondence whole = from_input_.Then(*step);
    EditCounts counts = edits_;
    counts.Add(patch);
    const std::map<uint32_t, std::string> statements =
        CorrectDistances(*input_, constraints_->addresses, {program(), from_input_}, {after, whole});
    if (!statements.empty()) {
      const Sites sites(after);
      const Patch correction = PatchOfCorrections(sites, statements);
      Program corrected = ReadProgram(PatchedFile(correction), *options_);
      if (corrected.instructions.size() != after.instructions.size())
        return {Everywhere("the edit changes what else the text expands to")};
      after = std::move(corrected);
    }
    std::vector<Distance> damage = FindDamage(*input_, constraints_->addresses, {after, whole});
    if (!damage.empty()) return damage;
    edits_ = counts;
    NoteInputLines(*input_, whole, after);
    from_input_ = std::move(whole);
    current_ = Analysed(std::move(after));
    return {};
  } catch (const InputError&) {
    // The error is about text that the user has never seen, so the place is sought in the input.
    std::vector<Distance> damage;
    damage.reserve(input_->link->fixed_addresses.size());
    for (size_t index = 0; index < input_->link->fixed_addresses.size(); ++index)
      damage.push_back(DistanceToFixedAddress(*input_, index));
    for (const SymbolOffset& offset : input_->link->symbol_offsets) damage.push_back(DistanceOf(offset));
    if (damage.empty()) damage.push_back(Everywhere("the text would not assemble with the edit"));
    return damage;
  }
}

// Closes the least that explains the damage, and that leaves the same patch impossible.
void Draft::Refuse(const Patch& patch, const std::vector<Distance>& damage) {
  std::set<uint32_t> resized;
  for (const auto& [site, change] : patch.changes) {
    for (const uint32_t member : change.Resizes() ? patch.sites->Members(site) : std::vector<uint32_t>()) {
      if (blockers_[origin()[member]] == nullptr) resized.insert(origin()[member]);
    }
  }
  const auto holds_edit = [&](const Distance& distance) {
    const auto [first, end] = InstructionsIn(*input_, distance);
    return resized.lower_bound(first) != resized.lower_bound(end);
  };
  for (const bool widens : {false, true}) {
    bool has_blocked = false;
    for (const Distance& broken : damage) {
      const Distance distance = widens ? WithAlignments(*input_, broken) : broken;
      if (holds_edit(distance)) Block(distance);
      has_blocked = has_blocked || holds_edit(distance);
    }
    if (has_blocked) return;
  }
  if (!resized.empty()) return Block(Everywhere(damage.front().blocker.reason, damage.front().blocker.location));
  Blocker blocker = damage.front().blocker;
  blocker.allows_rewriting = false;
  for (const auto& [site, change] : patch.changes) blockers_[origin()[site]] = std::make_shared<const Blocker>(blocker);
}

void Draft::Block(const Distance& distance) {
  const auto [first, end] = InstructionsIn(*input_, distance);
  const auto blocker = std::make_shared<const Blocker>(distance.blocker);
  std::replace(blockers_.begin() + first, blockers_.begin() + end, std::shared_ptr<const Blocker>(), blocker);
}

void Draft::CountAsDisputed(const DisputedEdits& disputed) {
  edits_.disputed.count += disputed.count;
  edits_.disputed.covered_by_pipe += disputed.covered_by_pipe;
  edits_.disputed.hazards.insert(disputed.hazards.begin(), disputed.hazards.end());
}

void Draft::Close(const std::set<uint32_t>& instructions, std::string reason) {
  const auto blocker = std::make_shared<const Blocker>(Blocker{{}, std::move(reason), false});
  for (const uint32_t at : instructions) blockers_[at] = blocker;
  Refresh();
}

void Draft::Refresh() {
  std::vector<const Blocker*> blockers;
  blockers.reserve(origin().size());
  for (const uint32_t at : origin()) blockers.push_back(blockers_[at].get());
  sites_ = std::make_shared<const Sites>(program(), blockers);
}

}  // namespace wavecnt::inline verifier
