#include "disassembly/stored_distances.h"

#include <set>

#include "models/semantics.h"
#include "support/little_endian.h"

namespace wavecnt::inline disassembly {
namespace {

using Tables = std::set<ImageOffset>;  // Each by the address that the code takes of it.

// Returns whether that has added anything.
bool AddAll(Tables& into, const Tables& from) {
  const size_t before = into.size();
  into.insert(from.begin(), from.end());
  return into.size() != before;
}

// What a register's value may have been made from.
struct Lineage {
  Tables points_into = {};
  Tables slot_of = {};  // It points at the slots in the GOT that point into these.
  Tables word_of = {};  // It is a word of one, with nothing done to it but moves and sums.
  bool points_into_code = false;
  bool is_from_table = false;  // In any way.

  bool is_address() const { return points_into_code || !points_into.empty() || !slot_of.empty(); }
  bool empty() const { return !is_address() && !is_from_table; }

  bool Join(const Lineage& other) {
    bool changed = (other.points_into_code && !points_into_code) || (other.is_from_table && !is_from_table);
    points_into_code = points_into_code || other.points_into_code;
    is_from_table = is_from_table || other.is_from_table;
    changed = AddAll(points_into, other.points_into) || changed;
    changed = AddAll(slot_of, other.slot_of) || changed;
    return AddAll(word_of, other.word_of) || changed;
  }
};

using Lineages = std::map<int, Lineage>;  // By register. Most have none.

bool JoinLineages(Lineages& into, const Lineages& from) {
  bool changed = false;
  for (const auto& [reg, lineage] : from) changed = into[reg].Join(lineage) || changed;
  return changed;
}

// Whether the operand goes into the result as it is, as a distance would on its way to an address.
bool PassesWhole(const Operation& op, const Operand& operand) {
  const Calculation& how = op.recipe->calculations[0];
  const Formula& formula = FormulaOf(how);
  const bool shifts_first =
      op.action.function == ScalarFunction::kShiftAdd ||
      (formula.sources == 3 && formula.flag == FlagUse::kNone && op.constants[1].value_or(0) != 0);
  if (shifts_first && operand.role == Role::kSource0) return false;
  return op.IsMemory() || op.Has(Trait::kDual) || op.recipe->crossing != Crossing::kNone || formula.counts ||
         formula.flag != FlagUse::kNone;
}

bool AddsOperands(const Operation& op) {
  const Formula& formula = FormulaOf(op.recipe->calculations[0]);
  const bool has_addend = formula.sources == 3 && formula.flag == FlagUse::kNone;
  return op.IsMemory() || (!op.Has(Trait::kDual) && ((formula.counts && formula.sources > 1) || has_addend));
}

bool CarriesValue(const Operation& op, const Operand& operand) {
  if (operand.written || operand.implicit || operand.role == Role::kLaneMask) return false;
  return !op.IsMemory() || (operand.role != Role::kData && operand.role != Role::kOldValue);
}

class DistanceFinder {
 public:
  DistanceFinder(const Code& code, const std::map<uint32_t, SymbolicOperand>& operands)
      : program_(code.program()), image_(code.image()), operands_(operands) {
    for (const ImageSymbol& symbol : image_.symbols) {
      if (!symbol.place || symbol.size == 0) continue;
      bounds_.insert({*symbol.place, {symbol.place->section, symbol.place->offset + symbol.size}});
    }
  }

  // Calls are followed without regard to who made them: each callee returns to every caller.
  std::optional<uint32_t> Run() && {
    for (uint32_t at = 0; at < program_.instructions.size(); ++at) {
      if (program_.op(at).action.function == ScalarFunction::kGetPc || TargetOf(at) != nullptr) work_.insert(at);
      if (program_.op(at).IsCall()) after_calls_.push_back(program_.Following(at));
    }
    while (!work_.empty() && !found_) Walk(work_.extract(work_.begin()).value());
    return found_;
  }

 private:
  const SymbolicOperand* TargetOf(uint32_t at) const {
    const auto operand = operands_.find(at);
    return operand == operands_.end() || !operand->second.target ? nullptr : &operand->second;
  }

  void Enter(uint32_t at, const Lineages& state) {
    if (at != kNowhere && JoinLineages(states_[at], state)) work_.insert(at);
  }

  // To the end of the straight code, or to the next place that has a state of its own.
  void Walk(uint32_t at) {
    for (Lineages state = states_[at]; !found_;) {
      Step(at, state);
      const Transfer transfer = program_.instructions[at].transfer;
      for (const uint32_t target : program_.TargetsOf(at)) Enter(target, state);
      if ((transfer == Transfer::kReturn || transfer == Transfer::kSubroutineReturn) &&
          JoinLineages(returned_, state)) {
        for (const uint32_t after : after_calls_) Enter(after, returned_);
      }
      at = program_.op(at).CanFallThrough() ? program_.FallThrough(at) : kNowhere;
      if (at == kNowhere || state.empty()) return;
      if (program_.instructions[at].is_target || states_.contains(at)) return Enter(at, state);
    }
  }

  void Step(uint32_t at, Lineages& state) {
    const Operation& op = program_.op(at);
    Lineage made;
    for (const Operand& operand : op.operands) {
      if (!CarriesValue(op, operand)) continue;
      Lineage source;
      for (auto held = state.lower_bound(operand.registers.first);
           held != state.end() && held->first < operand.registers.end(); ++held)
        source.Join(held->second);
      if (!PassesWhole(op, operand)) source.word_of.clear();
      if (AddsOperands(op) && (IsDistanceFrom(source, made) || IsDistanceFrom(made, source))) found_ = at;
      made.Join(source);
    }
    if (op.flow == Flow::kRelativeJump && made.is_from_table) found_ = at;
    // These two mix values that have nothing to do with each other.
    if (op.Is(Special::kWriteLane) || op.Has(Trait::kDual)) made.points_into_code = false;
    if (op.IsMemory()) made = LoadedThrough(made);
    if (op.action.function == ScalarFunction::kGetPc) made = {.points_into_code = true};
    if (const SymbolicOperand* operand = TargetOf(at))
      made = operand->is_indirect ? Lineage{.slot_of = {*operand->target}} : AddressOf(*operand->target);
    const bool passes_on = !made.empty() && op.flow == Flow::kNext && !op.Has(Trait::kCompare);
    for (const Operand& operand : op.operands) {
      if (!operand.written || operand.implicit) continue;
      for (int reg = operand.registers.first; reg < operand.registers.end(); ++reg) {
        state.erase(reg);
        if (passes_on && operand.role == Role::kDestination) state[reg] = made;
      }
    }
  }

  Lineage AddressOf(ImageOffset place) const {
    return image_.sections[place.section].is_code ? Lineage{.points_into_code = true} : Lineage{.points_into = {place}};
  }

  Lineage LoadedThrough(const Lineage& address) {
    Lineage loaded = {.word_of = address.points_into,
                      .is_from_table = address.points_into_code || !address.points_into.empty()};
    for (const ImageOffset target : address.slot_of) loaded.Join(AddressOf(target));
    for (const ImageOffset table : address.points_into) {
      const auto [begin, end] = ExtentOf(table);
      for (auto field = image_.references.lower_bound(begin); field != image_.references.lower_bound(end); ++field) {
        const ImageReference& pointer = field->second;
        if (!pointer.is_external && !image_.sections[pointer.place.section].is_code)
          loaded.points_into.insert(pointer.place);
      }
    }
    return loaded;
  }

  // The symbol that it lies in, or else the room between two.
  std::pair<ImageOffset, ImageOffset> ExtentOf(ImageOffset table) const {
    const auto after = bounds_.upper_bound(table);
    const ImageOffset begin = {table.section, 0};
    const ImageOffset end = {table.section, image_.sections[table.section].size};
    return {after == bounds_.begin() ? begin : std::clamp(*std::prev(after), begin, end),
            after == bounds_.end() ? end : std::min(*after, end)};
  }

  bool IsDistanceFrom(const Lineage& base, const Lineage& distance) {
    // It may be scaled, since the assembler works out a distance within the code itself.
    if (base.points_into_code && distance.is_from_table) return true;
    for (const ImageOffset from : base.points_into) {
      for (const ImageOffset table : distance.word_of) {
        const auto [known, is_new] = leaves_.try_emplace({from, table});
        if (is_new) known->second = LeavesSection(from, table);
        if (known->second) return true;
      }
    }
    return false;
  }

  // Whether a word of the table leads to another section, from `base` or from its own place. Only the linker can write
  // one that does, and only from a place in the word's own section. Before that, it has a relocation.
  bool LeavesSection(ImageOffset base, ImageOffset table) const {
    const ImageSection& section = image_.sections[table.section];
    if (!image_.is_linked || base.section != table.section || section.bytes.empty()) return false;
    const auto [begin, end] = ExtentOf(table);
    const bool is_own = begin <= base && base < end;
    for (uint64_t offset = begin.offset + (table.offset - begin.offset) % 4; offset + 4 <= end.offset; offset += 4) {
      const auto word = static_cast<int32_t>(FromLittleEndian(section.bytes.substr(offset, 4)));
      const auto leaves = [&](uint64_t from) {
        const std::optional<ImageOffset> place = image_.PlaceOf(section.address + from + static_cast<uint64_t>(word));
        return place && place->section != table.section && image_.sections[place->section].type != "@note";
      };
      if (leaves(base.offset) || (is_own && leaves(offset))) return true;
    }
    return false;
  }

  const Program& program_;
  const ObjectImage& image_;
  const std::map<uint32_t, SymbolicOperand>& operands_;
  std::set<ImageOffset> bounds_;  // Where symbols start and end.
  std::vector<uint32_t> after_calls_;
  std::map<uint32_t, Lineages> states_;
  Lineages returned_;
  std::set<uint32_t> work_;
  std::map<std::pair<ImageOffset, ImageOffset>, bool> leaves_;
  std::optional<uint32_t> found_;
};

}  // namespace

std::optional<uint32_t> FindStoredDistance(const Code& code, const std::map<uint32_t, SymbolicOperand>& operands) {
  return DistanceFinder(code, operands).Run();
}

}  // namespace wavecnt::inline disassembly
