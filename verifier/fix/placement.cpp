#include "verifier/fix/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/wording.h"
#include "models/barrier_spelling.h"
#include "models/queues.h"
#include "support/scan.h"
#include "verifier/fix/delay_plan.h"

namespace wavecnt::inline verifier {
namespace {

// Every generation takes an s_nop this long.
constexpr int kLongestNop = 8;
constexpr uint32_t kLongestClause = 64;
constexpr uint32_t kFurthestWait = 32;

// What edits together put before one site. Each need is met by the largest that is asked for.
struct Additions {
  Waits waits;
  int wait_states = 0;
  int vector_nops = 0;
  std::vector<std::string> instructions;
  std::vector<DelayId> delays;
  bool has_barrier = false;
  std::vector<std::string> fences;
  Waits after_fences;
  uint32_t earliest = 0;

  bool is_padding() const { return !has_barrier && fences.empty(); }

  void Add(const Edit& edit) {
    earliest = std::max(earliest, edit.earliest);
    if (const auto* wait = edit.As<AddWait>()) waits.Require(wait->waits);
    if (const auto* barrier = edit.As<AddBarrier>()) {
      waits.Require(barrier->waits);
      has_barrier = true;
    }
    if (const auto* fence = edit.As<AddFence>()) {
      waits.Require(fence->before);
      after_fences.Require(fence->after);
      std::ranges::copy_if(fence->lines, std::back_inserter(fences),
                           [&](const std::string& line) { return std::ranges::count(fences, line) == 0; });
    }
    if (const auto* states = edit.As<AddWaitStates>()) wait_states = std::max(wait_states, states->count);
    if (const auto* nops = edit.As<AddVectorNops>()) vector_nops = std::max(vector_nops, nops->count);
    if (const auto* cure = edit.As<AddInstructions>(); cure != nullptr && cure->lines.size() > instructions.size())
      instructions = cure->lines;
    if (const auto* delay = edit.As<SetDelays>()) {
      for (const DelayId id : delay->ids) MergeDelayId(delays, id);
    }
  }

  std::vector<std::string> Spell(Family family) const {
    std::vector<std::string> lines = SpellWaits(family, waits);
    lines.insert(lines.end(), fences.begin(), fences.end());
    std::ranges::move(SpellWaits(family, after_fences), std::back_inserter(lines));
    if (has_barrier) std::ranges::move(SpellBarrier(family), std::back_inserter(lines));
    lines.insert(lines.end(), instructions.begin(), instructions.end());
    lines.insert(lines.end(), static_cast<size_t>(vector_nops), "v_nop");
    for (int left = wait_states; left > 0; left -= kLongestNop)
      lines.push_back(fmt::format("s_nop {}", std::min(left, kLongestNop) - 1));
    if (!delays.empty()) lines.push_back(SpellDelay({delays.front(), delays.size() > 1 ? delays[1] : DelayId{}}));
    return lines;
  }
};

bool IsAppended(const Edit& edit) {
  return edit.As<AppendWait>() != nullptr || (edit.As<AddBarrier>() != nullptr && edit.As<AddBarrier>()->is_after) ||
         (edit.As<AddFence>() != nullptr && edit.As<AddFence>()->is_after);
}

// On an atomic, sc0 asks for the result.
std::string WithCacheBits(const Program& program, uint32_t at, std::string_view bits) {
  const std::string text = TextOf(program, at);
  std::vector<std::string_view> words;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = TakeUntil(rest, ' ');
    const bool is_scope = word.starts_with("scope:") || (word == "sc0" && !program.op(at).Has(Trait::kAtomic));
    const bool is_added = word.size() == 3 && bits.find(word) != std::string_view::npos;
    if (!is_scope && !is_added) words.push_back(word);
  }
  return fmt::format("{} {}", fmt::join(words, " "), bits);
}

// The s_clause whose instructions include this one, or kNowhere.
uint32_t EnclosingClause(const Program& program, uint32_t instruction) {
  if (!program.specials.Has(Special::kClause)) return kNowhere;
  for (uint32_t distance = 1; distance <= std::min(instruction, kLongestClause); ++distance) {
    const Operation& op = program.op(instruction - distance);
    if (op.flow != Flow::kNext) break;
    if (!op.Is(Special::kClause)) continue;
    return distance <= ClauseLength(op) ? instruction - distance : kNowhere;
  }
  return kNowhere;
}

void MoveOverOwnPadding(const Program& program, Edit& edit) {
  for (uint32_t before = Neighbour(program, edit.instruction); before != kNowhere && before >= edit.earliest;
       before = Neighbour(program, before)) {
    const Operation& op = program.op(before);
    const bool is_own_nop = op.Is(Special::kNop) && DeallocatesVgprs(program.target, program.op(edit.instruction));
    if (!op.Is(Special::kDelay) && !op.Is(Special::kClause) && !is_own_nop) return;
    edit.instruction = before;
  }
}

// The operations that it passes no longer count as younger ones.
void MoveWaitUp(const Program& program, uint32_t to, Edit& edit) {
  Waits& waits = std::get<AddWait>(edit.change).waits;
  const QueueModel queues(program.target, true);
  for (uint32_t at = to; at < edit.instruction; ++at) {
    for (const Event event : program.op(at).events) {
      const Counter counter = queues[event].counter;
      if (waits.counters().Has(counter)) waits.Set(counter, std::max(0, waits[counter] - 1));
    }
  }
  edit.instruction = to;
}

// A wait would break a clause, so it goes before the clause unless what it waits for is inside.
void MoveOutOfClause(const Sites& sites, Edit& edit) {
  const Program& program = sites.program();
  const uint32_t clause = EnclosingClause(program, edit.instruction);
  const Waits& waits = edit.As<AddWait>()->waits;
  if (clause == kNowhere || clause < edit.earliest || waits.counters().HasAny(kAluCounters) || !sites.CanResize(clause))
    return;
  for (uint32_t at = edit.instruction; at > clause; --at) {
    if (program.instructions[at].is_target || program.instructions[at].variance != Variance::kNone) return;
  }
  MoveWaitUp(program, clause, edit);
}

class Placer {
 public:
  Placer(const Sites& sites, std::span<const Edit> edits) : sites_(sites), program_(sites.program()), patch_{&sites} {
    std::map<uint32_t, std::pair<uint32_t, Additions>> additions;
    for (const Edit& edit : edits) {
      if (edit.Loosens()) {
        Loosen(edit);
      } else if (const auto* delays = edit.As<SetDelays>()) {
        for (const DelayId id : delays->ids) MergeDelayId(demands_[edit.instruction], id);
      } else if (const auto* scope = edit.As<SetCacheBits>()) {
        patch_.ToChange(edit.instruction).instead = WithCacheBits(program_, edit.instruction, scope->bits);
      } else if (const auto* wait = edit.As<AppendWait>()) {
        appended_[edit.instruction].waits.Require(wait->waits);
      } else if (IsAppended(edit)) {
        appended_[edit.instruction].Add(edit);
      } else {
        const Edit anchored = Anchored(sites, edit);
        auto& [at, added] =
            additions.try_emplace(sites.Of(anchored.instruction), anchored.instruction, Additions()).first->second;
        added.Add(anchored);
        // It may be for another expansion than `at`, and may go no further back from there.
        const uint32_t room = anchored.instruction - std::min(anchored.instruction, anchored.earliest);
        added.earliest = std::max(added.earliest, at - std::min(at, room));
      }
    }
    for (auto& [site, placed] : additions) Insert(placed.first, placed.second);
    for (auto& [at, appended] : appended_) MergeWaits(at, appended.waits);
    Write();
  }

  const Patch& patch() const { return patch_; }
  const DelayDemands& demands() const { return demands_; }

 private:
  Family family() const { return program_.target.family(); }
  Waits& WaitsOf(uint32_t at) { return waits_.try_emplace(sites_.Of(at), program_.op(at).waits).first->second; }

  void Loosen(const Edit& edit) {
    const uint32_t at = edit.instruction;
    if (const auto* threshold = edit.As<SetThreshold>()) {
      WaitsOf(at).Set(threshold->counter, std::max(threshold->limit, WaitsOf(at)[threshold->counter]));
    } else if (const auto* changed = edit.As<SetDelayHalf>()) {
      Delay& delay = delays_.try_emplace(sites_.Of(at), DecodeDelay(program_.op(at).immediate)).first->second;
      (changed->half == 0 ? delay.first : delay.second) = changed->id;
    } else if (program_.op(at).Is(Special::kWait)) {
      WaitsOf(at) = {};
    } else {
      patch_.ToChange(at).instead = "";
    }
  }

  // Moves into the instruction, if it is a wait, the thresholds that it can name.
  void MergeWaits(uint32_t at, Waits& waits) {
    const Operation& op = program_.op(at);
    const Counters fields = CountersOfEncoding(family(), op.wait_encoding, op.wait_counter);
    if (!waits.counters().HasAny(fields) || !sites_.IsLiteral(at)) return;
    WaitsOf(at).Require(waits.Only(fields));
    waits = waits.Only(waits.counters() - fields);
  }

  void Insert(uint32_t at, Additions& additions) {
    if (additions.is_padding()) MergeWaits(at, additions.waits);
    for (uint32_t near = sites_.NeighbourInEveryUse(at); near != kNowhere && near >= additions.earliest;
         near = sites_.NeighbourInEveryUse(near)) {
      const Operation& op = program_.op(near);
      if (!op.IsPadding() || (op.Is(Special::kVectorNop) && additions.waits.counters().HasAny(kAluCounters))) break;
      MergeWaits(near, additions.waits);
      const int states = op.immediate + additions.wait_states;
      if (op.Is(Special::kNop) && additions.wait_states > 0 && states < kLongestNop && !patch_.At(near).instead &&
          sites_.IsLiteral(near)) {
        patch_.ToChange(near).instead = fmt::format("s_nop {}", states);
        additions.wait_states = 0;
      }
    }
    std::vector<std::string> lines = additions.Spell(family());
    if (lines.empty()) return;
    patch_.ToChange(at).before = std::move(lines);
    EndClauseBefore(at);
  }

  // A clause holds two instructions at least.
  void EndClauseBefore(uint32_t at) {
    const uint32_t clause = EnclosingClause(program_, at);
    if (clause == kNowhere || !sites_.IsLiteral(clause) || patch_.At(clause).instead) return;
    const uint32_t length = at - clause - 1;
    const auto other_bits = static_cast<uint32_t>(program_.op(clause).immediate) & ~(kLongestClause - 1);
    patch_.ToChange(clause).instead = length < 2 ? "" : fmt::format("s_clause {:#x}", other_bits | (length - 1));
  }

  void Write() {
    for (const auto& [site, waits] : waits_) {
      if (waits.empty() || waits != program_.op(site).waits)
        patch_.changes[site].instead = waits.empty() ? "" : SpellWait(family(), program_.op(site).wait_encoding, waits);
    }
    for (const auto& [site, delay] : delays_)
      patch_.changes[site].instead = delay.first.empty() && delay.second.empty() ? "" : SpellDelay(delay);
    for (const auto& [at, appended] : appended_) {
      if (appended.waits.empty() && appended.is_padding()) continue;
      SiteChange& change = patch_.ToChange(at);
      change.after = appended.Spell(family());
      if (!change.Deletes()) continue;
      change.instead = change.after.front();
      change.after.erase(change.after.begin());
    }
  }

  const Sites& sites_;
  const Program& program_;
  Patch patch_;
  std::map<uint32_t, Waits> waits_;  // These two by site.
  std::map<uint32_t, Delay> delays_;
  std::map<uint32_t, Additions> appended_;
  DelayDemands demands_;
};

std::optional<Blocker> ShadowingMacro(const Program& program, std::string_view line) {
  const std::string_view mnemonic = LeadingName(line);
  if (!program.sources->macro_names.contains(mnemonic)) return std::nullopt;
  return Blocker{{}, fmt::format("it needs {}, and a macro has that name", mnemonic)};
}

std::optional<Blocker> BlockerOfChange(const Sites& sites, uint32_t at, const SiteChange& change) {
  std::optional<Blocker> blocker = sites.BlockerAt(at, change.Resizes());
  for (const std::vector<std::string>* lines : {&change.before, &change.after}) {
    for (const std::string& line : *lines) blocker = blocker ? blocker : ShadowingMacro(sites.program(), line);
  }
  return blocker;
}

}  // namespace

uint32_t ClauseLength(const Operation& op) {
  return op.Is(Special::kClause) ? (static_cast<uint32_t>(op.immediate) & (kLongestClause - 1)) + 1 : 0;
}

void MoveToAuthorsWait(const Program& program, const std::function<bool(uint32_t)>& is_authors, Edit& edit) {
  const AddWait* cure = edit.As<AddWait>();
  if (cure == nullptr || cure->waits.counters().HasAny(kAluCounters | Counters{Counter::kX})) return;
  for (uint32_t at = edit.instruction; at != kNowhere && at >= edit.earliest && at + kFurthestWait >= edit.instruction;
       at = Neighbour(program, at)) {
    const Operation& op = program.op(at);
    if (op.flow != Flow::kNext && at != edit.instruction) return;
    if (op.Is(Special::kWait) && op.waits.counters().HasAny(cure->waits.counters()) && is_authors(at))
      return MoveWaitUp(program, at, edit);
  }
}

Edit Anchored(const Sites& sites, Edit edit) {
  if (edit.Loosens() || edit.As<SetDelays>() != nullptr || edit.As<SetCacheBits>() != nullptr || IsAppended(edit))
    return edit;
  // A cure that is an instruction of its own is meant to stand right before the consumer, even in a clause.
  if (edit.As<AddInstructions>() != nullptr && EnclosingClause(sites.program(), edit.instruction) != kNowhere)
    return edit;
  MoveToAuthorsWait(sites.program(), [&](uint32_t at) { return sites.program().IsInlineAssembly(at); }, edit);
  if (edit.As<AddWait>() != nullptr) MoveOutOfClause(sites, edit);
  MoveOverOwnPadding(sites.program(), edit);
  return edit;
}

Patch PlaceEdits(const Sites& sites, std::span<const Edit> edits) {
  const Placer placer(sites, edits);
  Patch patch = placer.patch();
  PlanDelays(placer.demands(), patch);
  return patch;
}

bool TouchesSharedSite(const Sites& sites, std::span<const Edit> edits) {
  return std::ranges::any_of(edits, [&](const Edit& edit) { return sites.IsShared(edit.instruction); });
}

std::optional<Blocker> BlockerOf(const Sites& sites, std::span<const Edit> edits) {
  if (std::ranges::any_of(edits, &Edit::Loosens) && TouchesSharedSite(sites, edits))
    return Blocker{{}, "it is expanded more than once"};
  return BlockerOfWriting(sites, edits);
}

std::optional<Blocker> BlockerOfWriting(const Sites& sites, std::span<const Edit> edits) {
  const Program& program = sites.program();
  for (const Edit& edit : edits) {
    const Instruction& instruction = program.instructions[edit.instruction];
    if (std::optional<Blocker> blocker = sites.BlockerAt(edit.instruction, false)) return blocker;
    if (edit.Loosens() && !sites.IsLiteral(edit.instruction))
      return Blocker{{}, "it is not written with plain numbers"};
    const bool is_whole_line =
        !instruction.is_data && !program.sources->substituted_lines.contains(instruction.location.line);
    if ((IsAppended(edit) || edit.As<SetCacheBits>() != nullptr) && !is_whole_line)
      return Blocker{{}, "its end cannot be told from the text"};
  }
  const Placer placer(sites, edits);
  for (const auto& [site, change] : placer.patch().changes) {
    if (std::optional<Blocker> blocker = BlockerOfChange(sites, site, change)) return blocker;
  }
  for (const auto& [at, ids] : placer.demands()) {
    if (std::optional<Blocker> blocker = BlockerOfChange(sites, at, {{"s_delay_alu"}, {}, {}})) return blocker;
  }
  return std::nullopt;
}

std::vector<std::string> SpellAdditions(Family family, std::span<const Edit> edits) {
  Additions additions;
  for (const Edit& edit : edits) additions.Add(edit);
  return additions.Spell(family);
}

}  // namespace wavecnt::inline verifier
