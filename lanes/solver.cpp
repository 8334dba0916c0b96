#include "lanes/solver.h"

#include <algorithm>
#include <bit>

#include "support/random.h"

namespace wavecnt::inline lanes {
namespace {

using enum Primitive;

constexpr int kMostMoves = 120;
constexpr int kMovesBeforeRestart = 30;

// The values that some decisions depend on, in the order of their ids. Operands come before the terms that use them.
class Cone {
 public:
  Cone(const WaveValues& values, std::span<const Decision> decisions) : members_(values.size() / 64 + 1) {
    std::vector<uint32_t> work;
    const auto add = [&](Word word) {
      const uint64_t bit = uint64_t{1} << word.bits % 64;
      if (word.is_number() || (members_[word.bits / 64] & bit) != 0) return;
      members_[word.bits / 64] |= bit;
      work.push_back(word.bits);
    };
    for (const Decision& decision : decisions) add(decision.test);
    while (!work.empty()) {
      const Node& node = values[Word::Symbol(work.back())];
      work.pop_back();
      if (node.kind == Node::Kind::kTerm) std::ranges::for_each(node.parts, add);
    }
    members_before_.reserve(members_.size());
    for (uint32_t index = 0; index < members_.size(); ++index) {
      members_before_.push_back(static_cast<uint32_t>(ids_.size()));
      for (uint64_t bits = members_[index]; bits != 0; bits &= bits - 1)
        ids_.push_back(64 * index + static_cast<uint32_t>(std::countr_zero(bits)));
    }
  }

  const std::vector<uint32_t>& ids() const { return ids_; }
  uint32_t IndexOf(uint32_t id) const {
    const uint64_t lower = members_[id / 64] & ((uint64_t{1} << id % 64) - 1);
    return members_before_[id / 64] + static_cast<uint32_t>(std::popcount(lower));
  }

 private:
  std::vector<uint64_t> members_;  // A bit for each id.
  std::vector<uint32_t> members_before_;
  std::vector<uint32_t> ids_;
};

class Solver {
 public:
  Solver(const WaveValues& values, std::span<const Decision> decisions, const Witness& start)
      : decisions_(decisions), cone_(values, decisions), random_(ids_.size() + decisions.size()) {
    entries_.reserve(ids_.size());
    now_.reserve(3 * ids_.size());
    for (const uint32_t id : ids_) {
      const Node& node = values[Word::Symbol(id)];
      Entry entry = {node.kind == Node::Kind::kInput, node.primitive, node.bits, {}};
      for (size_t index = 0; index < 3 && !entry.is_input; ++index) entry.operands[index] = IndexOf(node.parts[index]);
      entries_.push_back(entry);
      const auto given = entry.is_input ? start.find(id) : start.end();
      now_.push_back(given == start.end() ? node.bits.value : given->second);
    }
    now_.insert(now_.end(), numbers_.begin(), numbers_.end());
  }

  bool Run(Witness& witness, int64_t& work) {
    const std::vector<uint32_t> start = now_;
    for (int move = 1; move <= kMostMoves; ++move) {
      work += std::ssize(entries_) / 8 + 1;
      const Decision* broken = Evaluate();
      if (broken == nullptr) {
        for (size_t index = 0; index < entries_.size(); ++index) {
          if (entries_[index].is_input) witness[ids_[index]] = now_[index];
        }
        return true;
      }
      Aim(IndexOf(broken->test), broken->holds ? NotZero(IndexOf(broken->test)) : 0);
      if (move % kMovesBeforeRestart == 0) Scatter(start);
    }
    return false;
  }

  void Polish(const WaveValues& values, Witness& witness) {
    constexpr std::array kSizes = {1024U, 512U, 256U, 128U, 64U, 32U, 16U, 8U, 4U, 2U, 1U};
    for (size_t index = 0; index < entries_.size(); ++index) {
      const uint32_t before = now_[index];
      if (!entries_[index].is_input || values[Word::Symbol(ids_[index])].source != Source::kArgument ||
          (before > 0 && before <= 4 * kSizes[0]))
        continue;
      const auto holds = [&](uint32_t size) {
        now_[index] = size;
        return Evaluate() == nullptr;
      };
      if (std::ranges::none_of(kSizes, holds)) now_[index] = before;
      witness[ids_[index]] = now_[index];
    }
  }

 private:
  struct Entry {
    bool is_input;
    Primitive primitive;
    KnownBits bits;
    std::array<uint32_t, 3> operands;
  };

  // Numbers lie after the entries.
  uint32_t IndexOf(Word word) {
    if (!word.is_number()) return cone_.IndexOf(word.bits);
    numbers_.push_back(word.bits);
    return static_cast<uint32_t>(ids_.size() + numbers_.size() - 1);
  }

  bool IsFree(uint32_t at) const { return at < entries_.size(); }
  uint32_t Pick(uint32_t bound) { return static_cast<uint32_t>(random_.Below(bound)); }
  // Sizes in kernels are small, or powers of two.
  uint32_t Likely() { return Pick(2) == 0 ? Pick(9) : 1U << Pick(13); }
  uint32_t Slack() { return Pick(3) == 0 ? Likely() : 0; }

  uint32_t NotZero(uint32_t at) {
    const uint32_t possible = entries_[at].bits.most();
    return Pick(2) == 0 ? possible & (0 - possible) : std::max(Likely() & possible, possible & (0 - possible));
  }

  // A division by 0 can be aimed at nothing, so a new start gives such inputs a value.
  void Scatter(const std::vector<uint32_t>& start) {
    for (size_t index = 0; index < entries_.size(); ++index) {
      const KnownBits bits = entries_[index].bits;
      now_[index] = start[index] == 0 && Pick(2) == 0 ? (Likely() & ~bits.known) | bits.value : start[index];
    }
  }

  // One of the decisions that do not hold, if any.
  const Decision* Evaluate() {
    for (size_t index = 0; index < entries_.size(); ++index) {
      const Entry& entry = entries_[index];
      if (!entry.is_input)
        now_[index] =
            Compute(entry.primitive, now_[entry.operands[0]], now_[entry.operands[1]], now_[entry.operands[2]]);
    }
    const Decision* broken = nullptr;
    uint32_t count = 0;
    for (const Decision& decision : decisions_) {
      if ((now_[IndexOf(decision.test)] != 0) != decision.holds && Pick(++count) == 0) broken = &decision;
    }
    return broken;
  }

  void Aim(uint32_t at, uint32_t wanted) {
    while (IsFree(at)) {
      const Entry& entry = entries_[at];
      wanted = (wanted & ~entry.bits.known) | entry.bits.value;
      if (entry.is_input) {
        now_[at] = wanted;
        return;
      }
      const size_t side = SideOf(entry, wanted);
      wanted = Inverse(entry, side, wanted);
      at = entry.operands[side];
    }
  }

  size_t SideOf(const Entry& entry, uint32_t wanted) {
    const auto [a, b, c] = entry.operands;
    if (entry.primitive == kSelect) {
      const size_t chosen = now_[a] != 0 ? 1 : 2;
      return now_[entry.operands[3 - chosen]] == wanted || !IsFree(entry.operands[chosen]) || Pick(4) == 0 ? 0 : chosen;
    }
    size_t side = 0;
    uint32_t count = 0;
    for (size_t index = 0; index < 3; ++index) {
      if (IsFree(entry.operands[index]) && Pick(++count) == 0) side = index;
    }
    return side;
  }

  uint32_t InverseOfLess(size_t side, uint32_t other, bool holds, bool is_signed) {
    const bool goes_down = (side == 0) == holds;
    const uint32_t nearest = holds ? goes_down ? other - 1 : other + 1 : other;
    const uint32_t slack = Slack();
    if (!goes_down) return nearest + slack;
    return slack > nearest && (!is_signed || Pick(4) != 0) ? nearest : nearest - slack;
  }

  // The value of one operand that gives about `wanted`, with the others as they are.
  uint32_t Inverse(const Entry& entry, size_t side, uint32_t wanted) {
    const uint32_t own = now_[entry.operands[side]];
    const uint32_t other = now_[entry.operands[side == 0 ? 1 : 0]];
    const uint32_t third = now_[entry.operands[2]];
    const uint32_t spare = (1U << (other & 31)) - 1;
    switch (entry.primitive) {
      case kAdd:
        return wanted - other;
      case kSubtract:
        return side == 0 ? wanted + other : other - wanted;
      case kMultiply:
        return other == 0 ? Likely() : wanted / other + (wanted % other == 0 ? 0 : Pick(2));
      case kMultiplyHigh:
        return other == 0 ? Likely() : static_cast<uint32_t>(((uint64_t{wanted} << 32) + other - 1) / other) + Slack();
      case kShiftLeft:
        return side == 0 ? (wanted >> (other & 31)) + ((wanted & spare) == 0 ? 0 : Pick(2)) : Pick(12);
      case kShiftRight:
      case kShiftSigned:
        return side != 0 ? Pick(12) : wanted << (other & 31) | ((Pick(2) == 0 ? own : Pick(2) * spare) & spare);
      case kEqual:
        return wanted != 0 ? other : other + 1 + Slack() - 2 * (other > 1 ? Pick(2) : 0);
      case kLess:
      case kLessSigned:
        return InverseOfLess(side, other, wanted != 0, entry.primitive == kLessSigned);
      case kSelect:
        return side != 0 ? wanted : own != 0 ? 0 : NotZero(entry.operands[0]);
      case kBlend:
        return side != 0 ? Compute(kBlend, side == 1 ? other : ~other, wanted, own)
                         : Compute(kBlend, other ^ third, ~(wanted ^ other), own);
      case kReverse:
        return Compute(kReverse, wanted, 0, 0);
      default:
        return Likely();
    }
  }

  std::span<const Decision> decisions_;
  Cone cone_;
  const std::vector<uint32_t>& ids_ = cone_.ids();
  Random random_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> numbers_;
  std::vector<uint32_t> now_;
};

}  // namespace

bool Satisfy(const WaveValues& values, std::span<const Decision> decisions, Witness& witness, int64_t& work) {
  return Solver(values, decisions, witness).Run(witness, work);
}

void Polish(const WaveValues& values, std::span<const Decision> decisions, Witness& witness) {
  Solver(values, decisions, witness).Polish(values, witness);
}

std::vector<Word> InputsOf(const WaveValues& values, std::span<const Decision> decisions) {
  std::vector<Word> inputs;
  const Cone cone(values, decisions);
  for (const uint32_t id : cone.ids()) {
    if (values[Word::Symbol(id)].kind == Node::Kind::kInput) inputs.push_back(Word::Symbol(id));
  }
  return inputs;
}

}  // namespace wavecnt::inline lanes
