// Follows every open row of the hazard tables along all paths, keeping the shortest distance.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "models/matrix_pipe.h"
#include "support/scan.h"
#include "verifier/hazards/hazard_checks.h"
#include "verifier/hazards/openings.h"
#include "verifier/walk.h"

namespace wavecnt::inline verifier {
namespace {

bool Matches(const HazardSide& side, const Operation& op) {
  return side.when(op) && (side.operand == nullptr || std::ranges::any_of(op.operands, side.operand));
}

struct Open {
  RegisterRange registers;
  Half half = Half::kBoth;
  uint8_t row = 0;
  uint8_t markers = 0;
  uint8_t elapsed = 0;
  uint32_t kind = 0;  // Keeps apart the producers that the row treats differently.
  uint32_t producer = 0;
  PipeSpacing by_pipe = {};
  bool is_disputed = false;  // A consumer that only `by_pipe` covers has been reported.

  std::pair<uint64_t, uint32_t> Key() const {
    return {Index(half) << 48 | uint64_t{registers.first} << 32 | uint64_t{registers.count} << 16 | uint64_t{row} << 8 |
                markers,
            kind};
  }
  bool operator==(const Open&) const = default;
};

class TableStepper {
 public:
  using State = std::vector<Open>;
  static constexpr bool kRepeatsItself = true;

  TableStepper(const Check& check, const HazardTable& table, const Openings& openings)
      : check_(check), table_(table), openings_(openings), family_(check.program.target.family()) {}

  static State Entry() { return {}; }

  static bool Join(State& into, const State& from) {
    return JoinEntries(into, from, [](Open& kept, const Open& other) {
      const bool is_nearer = other.elapsed < kept.elapsed;
      if (is_nearer) {
        kept.elapsed = other.elapsed;
        kept.producer = other.producer;
      }
      const bool is_news = std::exchange(kept.is_disputed, kept.is_disputed && other.is_disputed) && !other.is_disputed;
      return kept.by_pipe.Join(other.by_pipe) || is_nearer || is_news;
    });
  }

  void Step(uint32_t at, State& state, Findings& findings) const {
    if (!state.empty()) {
      const Instruction& instruction = check_.program.instructions[at];
      const Operation& op = *instruction.op;
      if (!op.waits.empty()) Wait(op.waits, state);
      if (const uint64_t rows = table_.parts(op).consumes; (rows & openings_.rows()) != 0)
        Consume(at, rows, state, findings);
      Pass(op, state);
      if (op.IsSalu()) EndRewritten(op, state);
      // What a callee leaves open is not known: compilers do not look across a call either.
      if (op.unit == Unit::kUnknown || instruction.transfer == Transfer::kCall) state.clear();
    }
    for (uint64_t rows = openings_.RowsAt(at); rows != 0; rows &= rows - 1) Produce(at, std::countr_zero(rows), state);
  }

 private:
  OpenHazard View(const Open& open) const {
    return {&check_.program.op(open.producer), open.elapsed, open.markers, family_};
  }

  void Wait(const Waits& waits, State& state) const {
    std::erase_if(state, [&](const Open& open) {
      const Hazard& row = table_.row(open.row);
      return row.wait != nullptr && waits.Covers(row.wait(View(open)));
    });
  }

  void Pass(const Operation& op, State& state) const {
    bool marked = false;
    auto kept = state.begin();
    for (Open open : state) {
      const Hazard& row = table_.row(open.row);
      const int progress = Progress(row.spacing, op, family_);
      open.elapsed = static_cast<uint8_t>(open.elapsed + progress);
      if (open.elapsed >= row.distance) continue;
      open.by_pipe.Pass(row, check_.program.op(open.producer), op, progress);
      if (row.marker != nullptr && open.markers < 2 && row.marker(op)) {
        ++open.markers;
        marked = true;
      }
      if (row.cleared_by == nullptr || !row.cleared_by(op, View(open))) *kept++ = open;
    }
    state.erase(kept, state.end());
    if (!marked) return;
    // Entries that differed only in their markers may now be twins.
    std::ranges::sort(state, {}, [](const Open& open) { return std::pair(open.Key(), open.elapsed); });
    state.erase(std::ranges::unique(state, {}, &Open::Key).begin(), state.end());
  }

  void EndRewritten(const Operation& salu, State& state) const {
    for (const Operand& operand : salu.operands) {
      if (!operand.written || operand.indexed) continue;
      State rest;
      std::erase_if(state, [&](const Open& open) {
        const RegisterRange written = operand.registers;
        if (!open.registers.Overlaps(written) || !check_.program.op(open.producer).IsValu() ||
            !EndsOnScalarRewrite(table_.row(open.row), family_))
          return false;
        for (int reg = open.registers.first; reg < open.registers.end(); ++reg) {
          if (!written.Contains(reg)) rest.emplace_back(open).registers = Registers(reg);
        }
        return true;
      });
      for (const Open& open : rest) Join(state, {open});
    }
  }

  void Produce(uint32_t at, int index, State& state) const {
    const Operation& op = check_.program.op(at);
    const Hazard& row = table_.row(static_cast<size_t>(index));
    const uint32_t coarse_kind =
        Index(op.unit) << 2 | (op.Has(Trait::kTranscendental) ? 2 : 0) | (op.Has(Trait::kLoad) ? 1 : 0);
    Open open = {.registers = {},
                 .row = static_cast<uint8_t>(index),
                 .kind = row.distance_for != nullptr ? op.id : coarse_kind,
                 .producer = at,
                 .by_pipe = PipeSpacing(op)};
    if (row.producer.operand == nullptr) {
      PutEntry(state, open);
      return;
    }
    for (const Operand& operand : op.operands) {
      if (!row.producer.operand(operand)) continue;
      open.registers = operand.registers;
      open.half = operand.half;
      PutEntry(state, open);
    }
  }

  struct Shortfall {
    Open open;
    RegisterRange registers;
    int needed = 0;
    int missing() const { return needed - open.elapsed; }
  };

  Shortfall Measure(const Open& open, const Operation& consumer) const {
    const Hazard& row = table_.row(open.row);
    const auto needed = [&](const Operand& operand) {
      if (row.distance_for == nullptr) return row.distance;
      return row.distance_for({family_, check_.program.op(open.producer), consumer, operand, check_.program.target});
    };
    Shortfall worst = {open, {}};
    if (row.needs_marker && open.markers == 0) return worst;
    if (row.consumer.operand == nullptr) return {open, {}, needed({})};
    for (const Operand& operand : consumer.operands) {
      if (!operand.registers.Overlaps(open.registers) || !row.consumer.operand(operand)) continue;
      if (row.halves_apart && AreOppositeHalves(open.half, operand.half)) continue;
      if (needed(operand) > worst.needed)
        worst = {open, Intersection(operand.registers, open.registers), needed(operand)};
    }
    return worst;
  }

  // Whether the hazard is in doubt. The user may leave it uncured, so its padding must not hide an established hazard.
  bool StandsApart(const Open& open) const {
    return table_.row(open.row).info.evidence != Evidence::kEstablished && check_.rules.grading != Grading::kToRepair;
  }

  bool IsCoveredByPipe(const Shortfall& shortfall, uint32_t at) const {
    const Open& open = shortfall.open;
    const Hazard& row = table_.row(open.row);
    const HazardPair pair = {
        family_, check_.program.op(open.producer), check_.program.op(at), {}, check_.program.target};
    return row.info.evidence == Evidence::kEstablished && open.by_pipe.Covers(row, pair, shortfall.needed);
  }

  // What only the matrix pipe covers is reported once, and stays open for a consumer that needs more.
  void Dispute(uint32_t at, uint64_t rows, State& state, Findings& findings) const {
    for (Open& open : state) {
      if ((rows >> open.row & 1) == 0 || open.is_disputed) continue;
      const Shortfall shortfall = Measure(open, check_.program.op(at));
      if (shortfall.missing() <= 0 || !IsCoveredByPipe(shortfall, at) || !check_.Wants(table_.row(open.row).info, at))
        continue;
      findings.push_back(Describe(at, shortfall));
      open.is_disputed = true;
    }
  }

  // The worst first, since its cure may cover the rest.
  void Consume(uint32_t at, uint64_t rows, State& state, Findings& findings) const {
    const auto rank = [&](const Shortfall& s) {
      return std::tuple(!StandsApart(s.open), s.missing(),
                        table_.row(s.open.row).info.evidence == Evidence::kEstablished);
    };
    const bool sets_covered_apart = check_.rules.grading == Grading::kByEvidence;
    bool has_covered = false;
    for (;;) {
      std::optional<Shortfall> worst;
      for (const Open& open : state) {
        if ((rows >> open.row & 1) == 0) continue;
        const Shortfall shortfall = Measure(open, check_.program.op(at));
        if (shortfall.missing() <= 0) continue;
        if (sets_covered_apart && IsCoveredByPipe(shortfall, at)) {
          has_covered = true;
        } else if ((!worst || rank(shortfall) > rank(*worst)) && check_.Wants(table_.row(open.row).info, at)) {
          worst = shortfall;
        }
      }
      if (!worst) break;
      findings.push_back(Describe(at, *worst));
      State spared;
      if (StandsApart(worst->open)) {
        const auto is_surer = [&](const Open& open) { return !StandsApart(open); };
        std::ranges::copy_if(state, std::back_inserter(spared), is_surer);
        std::erase_if(state, is_surer);
      }
      if (check_.TakesAsCured(findings.back())) {
        Cure(worst->open, findings.back().edits.front(), state);
      } else {
        std::erase_if(state, [&](const Open& open) {
          return open.producer == worst->open.producer && table_.row(open.row).info.rule == findings.back().rule;
        });
      }
      state.insert(state.end(), spared.begin(), spared.end());
    }
    if (has_covered) Dispute(at, rows, state, findings);
  }

  Finding Describe(uint32_t at, const Shortfall& shortfall) const {
    const Hazard& row = table_.row(shortfall.open.row);
    Finding finding = HazardFinding(row.info, at, shortfall.open.producer, shortfall.registers);
    finding.producer_note = "the hazard opens here";
    if (row.wait != nullptr) {
      finding.CureWith(AddWait{row.wait(View(shortfall.open))});
    } else if (!row.instructions.empty()) {
      const std::string source = RegisterName(check_.program.op(at).Find(Role::kSource0));
      AddInstructions cure;
      for (std::string_view rest = row.instructions; !rest.empty();) {
        cure.lines.push_back(fmt::format(fmt::runtime(TakeUntil(rest, '\n')), source));
      }
      finding.CureWith(std::move(cure));
    } else {
      const bool counts_valus = row.spacing == Spacing::kValus;
      counts_valus ? finding.CureWith(AddVectorNops{shortfall.missing()})
                   : finding.CureWith(AddWaitStates{shortfall.missing()});
      finding.producer_note = fmt::format("needs {} {}{} after this, and the shortest path has {}", shortfall.needed,
                                          counts_valus ? "VALU instruction" : "wait state",
                                          shortfall.needed == 1 ? "" : "s", shortfall.open.elapsed);
    }
    if (IsCoveredByPipe(shortfall, at)) {
      finding.evidence = Evidence::kDisputed;
      finding.producer_note += "; that is enough by the passes that the matrix instructions take";
    }
    return finding;
  }

  void Cure(const Open& cured, const Edit& edit, State& state) const {
    if (const auto* wait = edit.As<AddWait>()) return Wait(wait->waits, state);
    if (edit.As<AddInstructions>() != nullptr) {
      std::erase_if(state, [&](const Open& open) { return open.row == cured.row; });
      return;
    }
    const auto* vector_nops = edit.As<AddVectorNops>();
    Operation nop;
    nop.unit = vector_nops != nullptr ? Unit::kVectorAlu : Unit::kControl;
    nop.special = vector_nops != nullptr ? Special::kVectorNop : Special::kNop;
    for (int count = vector_nops != nullptr ? vector_nops->count : edit.As<AddWaitStates>()->count; count > 0; --count)
      Pass(nop, state);
  }

  const Check& check_;
  const HazardTable& table_;
  const Openings& openings_;
  Family family_;
};

}  // namespace

HazardTable::HazardTable(const Program& program) : rows_(HazardsOf(program.target)) {
  for (const Operation* form : (program.original == nullptr ? program : *program.original).forms)
    parts_.push_back(Classify(*form));
}

HazardTable::Parts HazardTable::Classify(const Operation& op) const {
  Parts parts;
  for (size_t index = 0; index < rows_.size() && op.unit != Unit::kUnknown; ++index) {
    const HazardSide& producer = rows_[index]->producer;
    if (Matches(producer, op)) {
      parts.produces |= uint64_t{1} << index;
      for (size_t operand = 0; producer.operand != nullptr && operand < op.operands.size(); ++operand)
        parts.produced_operands |= producer.operand(op.operands[operand]) ? uint64_t{1} << operand % 64 : 0;
    }
    if (Matches(rows_[index]->consumer, op)) parts.consumes |= uint64_t{1} << index;
  }
  return parts;
}

void CheckHazardTable(const Check& check, const HazardTable& table, Findings& findings) {
  std::optional<Openings> own;
  const Openings& openings =
      check.openings != nullptr ? *check.openings : own.emplace(check.program, check.function, table);
  if (openings.rows() != 0) Walker<TableStepper>(check, table, openings).Run(findings);
}

}  // namespace wavecnt::inline verifier
