#include "verifier/hazards/openings.h"

#include <algorithm>
#include <bit>
#include <span>

namespace wavecnt::inline verifier {
namespace {

constexpr uint32_t kFurthestLook = 256;  // In instructions, since not every one moves a row along.

// For the rows that count one kind of spacing. It passes the others on.
class LookAhead {
 public:
  LookAhead(const Program& program, const HazardTable& table, Spacing spacing)
      : program_(program), table_(table), spacing_(spacing) {
    for (size_t index = 0; index < table.size(); ++index) {
      const Hazard& row = table.row(index);
      const uint64_t bit = uint64_t{1} << index;
      if (row.consumer.operand == nullptr) of_any_register_ |= bit;
      if (row.spacing != spacing) continue;
      open_after_.resize(std::max(open_after_.size(), static_cast<size_t>(row.distance)));
      for (size_t elapsed = 0; elapsed < static_cast<size_t>(row.distance); ++elapsed) open_after_[elapsed] |= bit;
    }
  }

  // A first test, by rows alone, for a spacing to which every instruction adds. `ahead` has those that each later
  // instruction consumes.
  uint64_t MayBeMet(uint64_t rows, std::span<const uint64_t> ahead) const {
    uint64_t met = rows & ~OpenAfter(0);
    for (size_t step = 0; step < open_after_.size() && (rows & open_after_[step] & ~met) != 0; ++step)
      met |= rows & open_after_[step] & (step < ahead.size() ? ahead[step] : UINT64_MAX);
    return met;
  }

  // Those of `rows` that a consumer meets too soon, or that are still open where the straight code ends.
  uint64_t Surviving(uint32_t at, uint64_t rows) const {
    uint64_t undecided = rows & OpenAfter(0);
    if (undecided == 0) return rows;
    const Operation& producer = program_.op(at);
    const uint64_t operands = table_.parts(producer).produced_operands;
    RegisterSketch produced;
    for (size_t index = 0; index < producer.operands.size(); ++index) {
      if ((operands >> index % 64 & 1) != 0) produced.Add(producer.operands[index].registers);
    }
    uint64_t surviving = rows & ~undecided;
    const size_t last = std::min(program_.instructions.size() - 1, size_t{at} + kFurthestLook);
    for (int elapsed = 0; undecided != 0; undecided &= OpenAfter(elapsed)) {
      if (program_.instructions[at].transfer != Transfer::kNext || at == last) break;
      const Operation& next = program_.op(++at);
      const bool shares_register = next.touched.Meets(produced) && SharesRegister(producer, operands, next);
      uint64_t met = shares_register ? undecided : undecided & of_any_register_;
      if (met != 0) met &= table_.parts(next).consumes;
      for (; met != 0; met &= met - 1) {
        const auto index = static_cast<size_t>(std::countr_zero(met));
        if (IsTooSoon(table_.row(index), producer, next, elapsed)) surviving |= uint64_t{1} << index;
      }
      undecided &= ~surviving;
      const bool is_one_state = spacing_ == Spacing::kWaitStates && !next.Is(Special::kNop);
      elapsed += is_one_state ? 1 : Progress(spacing_, next, program_.target.family());
    }
    return surviving | undecided;
  }

 private:
  uint64_t OpenAfter(int elapsed) const {
    return elapsed < std::ssize(open_after_) ? open_after_[static_cast<size_t>(elapsed)] : 0;
  }

  static bool SharesRegister(const Operation& producer, uint64_t operands, const Operation& next) {
    for (size_t index = 0; index < producer.operands.size(); ++index) {
      const auto overlaps = [&](const Operand& o) { return o.registers.Overlaps(producer.operands[index].registers); };
      if ((operands >> index % 64 & 1) != 0 && std::ranges::any_of(next.operands, overlaps)) return true;
    }
    return false;
  }

  // It leaves out what can only spare a pair, such as markers and halves.
  bool IsTooSoon(const Hazard& row, const Operation& producer, const Operation& consumer, int elapsed) const {
    const auto needs_more = [&](const Operand& operand) {
      return row.distance_for == nullptr ||
             row.distance_for({program_.target.family(), producer, consumer, operand, program_.target}) > elapsed;
    };
    if (row.consumer.operand == nullptr) return needs_more({});
    for (const Operand& opened : producer.operands) {
      if (row.producer.operand == nullptr || !row.producer.operand(opened)) continue;
      for (const Operand& used : consumer.operands) {
        if (used.registers.Overlaps(opened.registers) && row.consumer.operand(used) && needs_more(used)) return true;
      }
    }
    return false;
  }

  const Program& program_;
  const HazardTable& table_;
  Spacing spacing_;
  std::vector<uint64_t> open_after_;  // By spacing: the rows that last longer.
  uint64_t of_any_register_ = 0;
};

}  // namespace

Openings::Openings(const Program& program, const Function& function, const HazardTable& table)
    : first_(std::ranges::min_element(function.blocks, {}, &Block::begin)->begin),
      rows_at_(std::ranges::max_element(function.blocks, {}, &Block::end)->end - first_) {
  uint64_t consumed = 0;
  // By the instruction after each. Where control may go elsewhere, any row may be.
  std::vector<uint64_t> consumed_next(rows_at_.size(), UINT64_MAX);
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      program.PrefetchAhead(at);
      const HazardTable::Parts parts = table.parts(program.op(at));
      rows_at_[at - first_] = parts.produces;
      consumed |= parts.consumes;
      if (at > first_ && program.instructions[at - 1].transfer == Transfer::kNext)
        consumed_next[at - 1 - first_] = parts.consumes;
    }
  }
  const LookAhead by_states(program, table, Spacing::kWaitStates);
  const LookAhead by_valus(program, table, Spacing::kValus);
  for (uint32_t index = 0; index < rows_at_.size(); ++index) {
    const uint64_t rows = by_states.MayBeMet(rows_at_[index] & consumed, std::span(consumed_next).subspan(index));
    rows_at_[index] = rows == 0 ? 0 : by_valus.Surviving(first_ + index, by_states.Surviving(first_ + index, rows));
    rows_ |= rows_at_[index];
  }
}

}  // namespace wavecnt::inline verifier
