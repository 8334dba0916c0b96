#include "verifier/fix/sites.h"

#include <algorithm>

#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline verifier {
namespace {

std::string_view ReasonNotWritable(const Instruction& instruction) {
  if (instruction.location.file != 0) return "it is in an included file";
  if (instruction.is_fill) return "it is in the fill of an alignment or .org";
  return instruction.inside_data ? "it is in the middle of a data directive" : "";
}

}  // namespace

uint32_t Neighbour(const Program& program, uint32_t at) {
  const Instruction& own = program.instructions[at];
  if (at == 0 || own.is_target || own.variance != Variance::kNone || program.Following(at - 1) != at) return kNowhere;
  const Instruction& before = program.instructions[at - 1];
  const bool together = before.location.expansion == own.location.expansion &&
                        before.location.file == own.location.file && before.location.offset <= own.location.offset &&
                        !before.inside_data && !before.is_fill;
  return together ? at - 1 : kNowhere;
}

Sites::Sites(const Program& program, const std::vector<const Blocker*>& blockers) : program_(&program) {
  absl::flat_hash_map<uint32_t, uint32_t> site_at_offset;
  for (uint32_t at = 0; program.sources->expansions.size() > 1 && at < program.instructions.size(); ++at) {
    const Instruction& instruction = program.instructions[at];
    const bool is_expanded = instruction.location.expansion != 0 && ReasonNotWritable(instruction).empty();
    const uint32_t site = is_expanded ? site_at_offset.try_emplace(instruction.location.offset, at).first->second : at;
    site_of_.push_back(site);
    if (site != at) members_.try_emplace(site, 1, site).first->second.push_back(at);
  }
  for (const auto& [site, members] : members_) {
    const auto site_before = [&](uint32_t member) {
      const uint32_t near = Neighbour(program, member);
      return near == kNowhere ? kNowhere : Of(near);
    };
    const auto agrees = [&, first = site_before(site)](uint32_t member) { return site_before(member) == first; };
    if (!std::ranges::all_of(members, agrees)) with_other_neighbours_.insert(site);
  }
  for (uint32_t at = 0; at < blockers.size(); ++at) {
    if (blockers[at] == nullptr) continue;
    const Blocker*& kept = blockers_[Of(at)];
    if (kept == nullptr || !blockers[at]->allows_rewriting) kept = blockers[at];
  }
}

std::vector<uint32_t> Sites::Members(uint32_t site) const {
  const auto found = members_.find(site);
  return found == members_.end() ? std::vector{site} : found->second;
}

uint32_t Sites::NeighbourInEveryUse(uint32_t instruction) const {
  return with_other_neighbours_.contains(Of(instruction)) ? kNowhere : Neighbour(*program_, instruction);
}

std::optional<Blocker> Sites::BlockerAt(uint32_t instruction, bool resizes) const {
  const Instruction& found = program_->instructions[instruction];
  if (const std::string_view reason = ReasonNotWritable(found); !reason.empty())
    return Blocker{{}, std::string(reason), false};
  const auto substituted = program_->sources->substituted_lines.find(found.location.line);
  if (substituted != program_->sources->substituted_lines.end() && substituted->second)
    return Blocker{{}, "a macro of the C preprocessor puts a label on this line", false};
  const auto blocker = blockers_.find(Of(instruction));
  if (blocker == blockers_.end() || (!resizes && blocker->second->allows_rewriting)) return std::nullopt;
  return *blocker->second;
}

bool Sites::IsLiteral(uint32_t instruction) const {
  const Instruction& found = program_->instructions[instruction];
  const Sources& sources = *program_->sources;
  if (program_->is_binary()) return true;
  if (found.is_data || BlockerAt(instruction, false) || sources.substituted_lines.contains(found.location.line))
    return false;
  const std::string code = sources.Extent(found.location).code;
  std::string_view rest = code;
  if (rest.find('\\') != std::string_view::npos || !rest.substr(0, 2).ends_with('_')) return false;
  for (rest.remove_prefix(LeadingName(rest).size()); !rest.empty();) {
    const std::string_view name = LeadingName(rest);
    rest = TrimLeft(rest.substr(std::max<size_t>(1, name.size())));
    const bool is_delay_word =
        found.op->Is(Special::kDelay) && NameMatches(name, "*_DEP* SALU_CYCLE_* FMA_ACCUM_* SAME NEXT SKIP_*");
    if (!name.empty() && !IsDigit(name.front()) && name != "null" && !rest.starts_with('(') && !is_delay_word)
      return false;
  }
  return true;
}

}  // namespace wavecnt::inline verifier
