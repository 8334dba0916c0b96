// Hazards that the hardware does not interlock, as a table. A row opens at its producer and stays open until enough
// has been issued or something clears it; a consumer that meets it meanwhile needs the cure.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "models/operation.h"
#include "models/rules.h"
#include "models/target.h"

namespace wavecnt::inline models {

// What the manual and `explain` say of a hazard, whether or not it fits the table.
struct HazardInfo {
  std::string_view name;
  Rule rule = Rule::kMissingNop;
  Families families;
  std::string_view cause;
  std::string_view source;  // Of the hazard, and of its grade.
  Evidence evidence = Evidence::kEstablished;
  std::string_view split_from = {};  // The name that an earlier release gave it, and that stored files have.
  std::string_view cure = {};        // Of one that is not a row.
};

struct HazardSide {
  bool (*when)(const Operation&) = nullptr;
  bool (*operand)(const Operand&) = nullptr;  // Null if the hazard is not about a register.
};

// What counts towards the distance.
enum class Spacing : uint8_t { kWaitStates, kValus, kNops, kSgprWrites, kNothing };

struct OpenHazard {
  const Operation* producer = nullptr;
  int elapsed = 0;
  int markers = 0;  // How many of the row's marker instructions have passed, up to two.
  Family family = kNewestFamily;
};

struct HazardPair {
  Family family;
  const Operation& producer;
  const Operation& consumer;
  Operand operand;  // The consumer's.
  const Target& target;
};

struct Hazard {
  HazardInfo info;
  bool (*applies)(const Target&) = nullptr;  // Narrows the families.
  HazardSide producer;
  HazardSide consumer;
  Spacing spacing = Spacing::kWaitStates;
  int distance = 1;                                  // The most that any pair needs.
  int (*distance_for)(const HazardPair&) = nullptr;  // Where it depends on the pair.
  bool halves_apart = false;                         // The other 16 bits of a register are not affected.
  bool (*marker)(const Operation&) = nullptr;
  bool needs_marker = false;  // Harmless unless a marker stands between.
  bool (*cleared_by)(const Operation&, const OpenHazard&) = nullptr;
  // The cure is a wait, or these lines, or else nops of the kind that `spacing` counts.
  Waits (*wait)(const OpenHazard&) = nullptr;
  std::string_view instructions = {};  // {} stands for the consumer's first source.
};

// The hazards that do not fit the table, and have checks of their own.
extern const HazardInfo kSoftClauseHazard;
extern const HazardInfo kMaskWriteHazard;
extern const HazardInfo kSgprReadHazard;
extern const HazardInfo kPartialForwardingHazard;
extern const HazardInfo kExpertResultHazard;
extern const HazardInfo kExpertSourceHazard;
extern const HazardInfo kReplayedAtomicHazard;
extern const HazardInfo kReplayedBeforeScalarHazard;

std::span<const Hazard> GcnHazards();
std::span<const Hazard> MatrixHazards();
std::span<const Hazard> RdnaHazards();

std::vector<const Hazard*> HazardsOf(const Target& target);
std::vector<const HazardInfo*> AllHazardInfo();
const HazardInfo* FindHazard(std::string_view name);
const Hazard* FindHazardRow(const HazardInfo& info);

// Up to gfx950, the hardware holds a SALU until a VALU's write to the same register has landed, so what follows
// depends on the SALU alone.
inline bool EndsOnScalarRewrite(const Hazard& row, Family family) {
  return family <= Family::kGfx950 && row.spacing == Spacing::kWaitStates;
}

// How far `op` moves a hazard along.
int Progress(Spacing spacing, const Operation& op, Family family);

// A rough floor, for telling how far apart two instructions are without a simulation.
int LeastIssueCycles(const Operation& op, const Target& target);

// Whether the hardware holds `op` until every VALU has written its VGPRs.
bool AwaitsValuResults(const Operation& op);

}  // namespace wavecnt::inline models
