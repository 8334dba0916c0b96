// The instructions by which a kernel may tell another workgroup something, or learn it.
#pragma once

#include "kernel/program.h"

namespace wavecnt::inline verifier {

// Whether it accesses memory that another workgroup can see.
bool IsSharedAccess(const Operation& op);
// An atomic, or a store with coherence bits.
bool MayPublish(const Operation& op);
// An atomic that returns a value, or a load with coherence bits.
bool MayPoll(const Operation& op);

// Those two, and what careless code uses in their place: a plain store of a value that all threads have alike, and a
// branch on what a plain load gave.
bool MaySignal(const Program& program, const Function& function);

}  // namespace wavecnt::inline verifier
