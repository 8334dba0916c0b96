// The checks behind missing-nop, missing-wait-alu and the delay rules.
#pragma once

#include <cstdint>
#include <vector>

#include "models/hazards.h"
#include "verifier/check.h"

namespace wavecnt::inline verifier {

// The rows of the hazard tables that one program can meet, and what each of its operations is to them.
class HazardTable {
 public:
  struct Parts {
    uint64_t produces = 0;  // A bit for each row.
    uint64_t consumes = 0;
    uint64_t produced_operands = 0;  // A bit for each operand that one of its rows is about.
  };

  explicit HazardTable(const Program& program);

  size_t size() const { return rows_.size(); }
  const Hazard& row(size_t index) const { return *rows_[index]; }
  // An operation that an edit added is of no form.
  Parts parts(const Operation& op) const { return op.form == kNowhere ? Classify(op) : parts_[op.form]; }

 private:
  Parts Classify(const Operation& op) const;

  std::vector<const Hazard*> rows_;
  std::vector<Parts> parts_;
};

void CheckHazardTable(const Check& check, const HazardTable& table, Findings& findings);
void RegradeIdleTensorWaits(const Check& check, Findings& findings);
void CheckSoftClauses(const Check& check, Findings& findings);
void CheckSgprHazards(const Check& check, Findings& findings);
void CheckPartialForwarding(const Check& check, Findings& findings);
void CheckErrata(const Check& check, Findings& findings);
// A delay lets other waves issue, so it gains nothing for one that is alone on its SIMD.
void CheckDelays(const Check& check, bool is_alone, Findings& findings);

// All but the errata and the delays.
inline void CheckHazards(const Check& check, const HazardTable& table, Findings& findings) {
  CheckHazardTable(check, table, findings);
  RegradeIdleTensorWaits(check, findings);
  CheckSoftClauses(check, findings);
  CheckSgprHazards(check, findings);
  CheckPartialForwarding(check, findings);
}

inline Finding HazardFinding(const HazardInfo& hazard, uint32_t consumer, uint32_t producer, RegisterRange registers) {
  return {.rule = hazard.rule,
          .instruction = consumer,
          .producer = producer,
          .registers = registers,
          .hazard = hazard.name,
          .message = std::string(hazard.cause),
          .evidence = hazard.evidence};
}

}  // namespace wavecnt::inline verifier
