// Accesses that share bytes in no order, and are not reported, since people write them on purpose.
//
// To be exempt is not to be harmless. Each row is an assumption of the verdict, unless every path has been run and on
// each the row is a fact.
#pragma once

#include <string_view>

#include "verifier/races/assumptions.h"
#include "verifier/races/result_use.h"
#include "verifier/races/stored_data.h"

namespace wavecnt::inline verifier {

// What a run has seen of two such accesses.
struct Meeting {
  Likeness data = Likeness::kDifferent;  // Of two stores.
  bool is_one_instruction = false;
  bool are_direct_loads_with_no_barrier = false;
  bool is_read_and_swap = false;  // ... and the read's wave may go on to a swap of its own.
  bool has_poll = false;
  bool reader_has_stored_copy = false;
  Usage usage = Usage::kUsed;  // Of what a read returns.
};

struct Exemption {
  AssumptionKind kind;
  std::string_view reason;  // It follows "the accesses at line 4 and line 9 meet, and".
  bool (*applies)(const Meeting&);
  bool (*is_fact)(const Meeting&) = nullptr;
};

// The first that applies; null if the two race.
const Exemption* ExemptionFor(const Meeting& meeting);

// Whether two stores may be those of waves that hold copies of one tile.
bool MayStoreCopies(Likeness data, bool is_one_instruction);

}  // namespace wavecnt::inline verifier
