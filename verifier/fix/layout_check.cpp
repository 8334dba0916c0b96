#include "verifier/fix/layout_check.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/functions.h"
#include "models/errata.h"

namespace wavecnt::inline verifier {
namespace {

constexpr int64_t kBranchReach = int64_t{4} << 15;
constexpr uint64_t kKernelAlignment = 256;

uint32_t PastFill(const Program& program, uint32_t at) {
  while (at < program.instructions.size() && program.instructions[at].is_fill) ++at;
  return at;
}

// How many instructions other than padding run in the fill that follows this one.
int WorkInFillAfter(const Program& program, uint32_t at) {
  int work = 0;
  while (program.op(at).CanFallThrough() && program.Following(at) != kNowhere && program.instructions[at + 1].is_fill)
    work += program.op(++at).IsPadding() ? 0 : 1;
  return work;
}

// Some GPUs cannot branch by certain counts of words.
bool IsFaultyBranch(const Program& program, const Instruction& branch) {
  return std::ranges::any_of(AllErrata(), [&](const Erratum& erratum) {
    return erratum.info.families.Has(program.target.family()) && erratum.may_strike(*branch.op) &&
           erratum.strikes({*branch.op, 0, !branch.has_symbol});
  });
}

class LayoutCheck {
 public:
  LayoutCheck(const Program& input, Stage after) : input_(input), after_(after.program), map_(after.from_input) {}

  std::vector<Distance> Run(const PcAddresses& addresses) {
    for (uint32_t at = 0; at < input_.instructions.size(); ++at) {
      if (map_.moved[at] == kNowhere) continue;
      CheckInstruction(at, map_.moved[at]);
      if (input_.op(at).flow != Flow::kNext) CheckJump(at, map_.moved[at]);
    }
    CheckSymbols();
    for (const Function& function : input_.functions) {
      CheckPreloadHeader(function);
      CheckAlignment(function);
    }
    if (!addresses.addresses.empty()) CheckAddresses(addresses);
    return std::move(damage_.empty() ? vague_ : damage_);
  }

 private:
  // A change anywhere before it in its section may be the cause.
  void AddUpTo(uint32_t at, SourceLocation location, std::string reason) {
    const Instruction& instruction = input_.instructions[at];
    damage_.push_back(
        {SectionStart(SectionOf(instruction.address)), instruction.NextAddress(), {location, std::move(reason)}});
  }

  void CheckPreloadHeader(const Function& function) {
    const std::optional<uint64_t> end = EndOfPreloadHeader(input_, function);
    const uint32_t now = map_.landing[function.entry()];
    if (!end || now >= after_.instructions.size()) return;
    const Instruction& first = input_.instructions[function.entry()];
    if (RefersAlike(*end, after_.instructions[now].address + (*end - first.address))) return;
    damage_.push_back(
        {first.address, *end, {first.location, "firmware that preloads the arguments skips 256 bytes from here"}});
  }

  // A counted fill may be all that aligns a kernel.
  void CheckAlignment(const Function& function) {
    const Instruction& first = input_.instructions[function.entry()];
    const uint32_t now = map_.landing[function.entry()];
    if (!function.descriptor || first.address % kKernelAlignment != 0 || now >= after_.instructions.size() ||
        after_.instructions[now].address % kKernelAlignment == 0)
      return;
    damage_.push_back({SectionStart(SectionOf(first.address)),
                       first.address,
                       {first.location, "the edit would move this kernel off a multiple of 256 bytes"}});
  }

  void CheckInstruction(uint32_t at, uint32_t now) {
    const Instruction& old = input_.instructions[at];
    const Operation& was = *old.op;
    const Operation& is = after_.op(now);
    // Data may be a distance between labels, which is meant to change.
    const bool is_same =
        was.opcode == is.opcode && was.operands == is.operands && (old.has_symbol || was.constants == is.constants);
    if (!is_same && !old.is_data && !(was.IsPadding() && is.IsPadding()))
      AddUpTo(at, old.location, "the edit would change this instruction");
    if (WorkInFillAfter(input_, at) != WorkInFillAfter(after_, now)) {
      AddUpTo(at, input_.instructions[PastFill(input_, at + 1) - 1].location,
              "the fill here is run as code, and the edit would change its length");
    }
  }

  bool LandsAlike(uint32_t target, uint32_t now) const {
    if (target == kNowhere) return now == kNowhere;
    // What it led to may have been the last instruction, and be gone.
    if (now == kNowhere) return input_.op(target).IsPadding() && map_.moved[target] == kNowhere;
    return PastFill(after_, now) == map_.landing[target];
  }

  void CheckJump(uint32_t at, uint32_t now) {
    const Instruction& old = input_.instructions[at];
    const Instruction& jump = after_.instructions[now];
    const std::span<const uint32_t> targets = input_.TargetsOf(at);
    const bool is_alike =
        jump.transfer == old.transfer && LandsAlike(old.target, jump.target) &&
        (targets.size() < 2 ||
         std::ranges::equal(targets, after_.TargetsOf(now), [&](uint32_t a, uint32_t b) { return LandsAlike(a, b); }));
    // A jump through a register is broken where its address is made, which CheckAddresses finds more exactly.
    if (!is_alike)
      (old.op->HasBranchOffset() || old.op->flow == Flow::kRelativeJump ? damage_ : vague_)
          .push_back(DistanceOfBranch(input_, at));
    if (!is_alike || !old.op->HasBranchOffset() || jump.target == kNowhere) return;
    if (IsFaultyBranch(after_, jump) && !IsFaultyBranch(input_, old)) {
      damage_.push_back(DistanceOfBranch(input_, at));
      damage_.back().blocker.reason = "the edit would give this branch an offset that the GPU gets wrong; use a label";
    }
    const auto bytes = static_cast<int64_t>(after_.instructions[jump.target].address - jump.NextAddress());
    const bool has_changed =
        static_cast<uint64_t>(bytes) != input_.instructions[old.target].address - old.NextAddress();
    if (!has_changed || (bytes < kBranchReach && bytes >= -kBranchReach) ||
        !SameSection(old.address, input_.instructions[old.target].address))
      return;
    damage_.push_back(DistanceOfBranch(input_, at));
    damage_.back().blocker.reason = "the edit would put this branch's target out of its reach";
  }

  // Whether the new address points at what the old one did: the same byte of the same instruction or datum.
  bool RefersAlike(uint64_t old, uint64_t now) const {
    const auto next = static_cast<uint32_t>(
        std::ranges::lower_bound(input_.instructions, old, {}, &Instruction::address) - input_.instructions.begin());
    const auto keeps_distance = [&](uint32_t at, uint32_t moved) {
      return moved < after_.instructions.size() && SameSection(input_.instructions[at].address, old) &&
             now - after_.instructions[moved].address == old - input_.instructions[at].address;
    };
    uint32_t before = next;
    while (before > 0 && map_.moved[before - 1] == kNowhere) --before;
    const bool is_first = before == 0 || !SameSection(input_.instructions[before - 1].address, old);
    const bool is_inside = !is_first && old < input_.instructions[before - 1].NextAddress();
    const bool starts_own = next < input_.instructions.size() && input_.instructions[next].address == old &&
                            !input_.instructions[next].is_fill;
    if (is_inside) return keeps_distance(before - 1, map_.moved[before - 1]);
    if (starts_own) return keeps_distance(next, map_.landing[next]) || keeps_distance(next, map_.moved[next]);
    // It is in fill, or outside the code.
    if (is_first ? old == now : keeps_distance(before - 1, map_.moved[before - 1])) return true;
    const uint32_t following = PastFill(input_, next);
    if (following < input_.instructions.size() && keeps_distance(following, map_.landing[following])) return true;
    const auto rank = [](const Program& program, uint64_t address) {
      return std::ranges::find(program.link->alignments, address) - program.link->alignments.begin();
    };
    return rank(input_, old) < std::ssize(input_.link->alignments) && rank(input_, old) == rank(after_, now);
  }

  void CheckSymbols() {
    const std::vector<SymbolOffset>& offsets = after_.link->symbol_offsets;
    const size_t known = damage_.size();
    for (size_t index = 0; index < input_.link->symbol_offsets.size(); ++index) {
      const SymbolOffset& old = input_.link->symbol_offsets[index];
      if (index >= offsets.size() || !RefersAlike(old.address, offsets[index].address))
        damage_.push_back(DistanceOf(old));
    }
    absl::flat_hash_map<std::string, uint32_t> symbols;
    for (const Label& label : after_.labels) {
      if (label.is_function || label.is_global) symbols[label.name] = label.instruction;
    }
    for (const Label& label : input_.labels) {
      if (damage_.size() > known || (!label.is_function && !label.is_global)) continue;
      const auto now = symbols.find(label.name);
      if (PastFill(input_, label.instruction) == input_.instructions.size() ||
          LandsAlike(label.instruction, now == symbols.end() ? kNowhere : now->second))
        continue;
      AddUpTo(label.instruction, input_.instructions[label.instruction].location,
              "the edit would move " + label.name + " away from here");
    }
  }

  void CheckAddresses(const PcAddresses& addresses) {
    const std::vector<PcAddress> now = FindPcAddresses(after_).addresses;
    for (const PcAddress& old : addresses.addresses) {
      const auto twins = std::ranges::equal_range(now, map_.moved[old.instruction], {}, &PcAddress::instruction);
      // Code that a broken jump no longer reaches makes no address, and is not at fault itself.
      if (std::ranges::any_of(twins, [&](const PcAddress& twin) { return RefersAlike(old.address, twin.address); }))
        continue;
      (twins.empty() ? vague_ : damage_).push_back(DistanceOf(input_, old));
    }
  }

  const Program& input_;
  const Program& after_;
  const Correspondence& map_;
  std::vector<Distance> damage_;
  std::vector<Distance> vague_;  // What may only follow from other damage.
};

}  // namespace

std::vector<Distance> FindDamage(const Program& input, const PcAddresses& addresses, Stage after) {
  return LayoutCheck(input, after).Run(addresses);
}

}  // namespace wavecnt::inline verifier
