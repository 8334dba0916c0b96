// How far a cache invalidate or write-back reaches, and what leaves work for one. This is what a fence costs.
//
// Whether one is needed is for visibility.h, and the two differ. A store on gfx90a leaves a dirty line for a write-back
// to pay for, yet needs none to be seen, since the whole device shares that L2.
#pragma once

#include "models/operation.h"
#include "models/target.h"

namespace wavecnt::inline models {

inline bool IsFence(const Operation& op) { return op.traits.HasAny({Trait::kInvalidate, Trait::kWriteback}); }

// Before gfx942, and on gfx10 and gfx11, it has no bits for that, and its name says which cache it acts on.
inline Scope FenceScope(const Target& target, const Operation& fence) {
  if (target.StatesScopes()) return fence.scope;
  if (fence.traits.HasAny({Trait::kWriteback, Trait::kNamesL2})) return Scope::kSystem;
  return fence.Has(Trait::kNamesL0) ? Scope::kWorkgroup : Scope::kDevice;
}

// Whether that scope has waves with another L2 in it.
inline bool ReachesL2(const Target& target, Scope scope) {
  return scope == Scope::kSystem || (scope == Scope::kDevice && target.Has(Capability::kDeviceScopeReachesL2));
}

// For more than one workgroup.
inline bool IsWideFence(const Target& target, const Operation& op) {
  return IsFence(op) && FenceScope(target, op) >= Scope::kDevice;
}

inline bool IsFenceOfL2(const Target& target, const Operation& op) {
  return IsFence(op) && ReachesL2(target, FenceScope(target, op));
}

// Of a store or an atomic. One whose scope reaches past L2 writes through it, and an atomic has at least the device's.
inline bool LeavesDirtyLines(const Target& target, const Operation& write) {
  const bool is_widened = write.Has(Trait::kAtomic) && write.scope < Scope::kDevice;
  return !ReachesL2(target, is_widened ? Scope::kDevice : write.scope);
}

}  // namespace wavecnt::inline models
