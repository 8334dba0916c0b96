// The words that the hazard tables are written in.
#pragma once

#include "models/hazards.h"

namespace wavecnt::inline models::pattern {

inline constexpr std::string_view kLlvm = "LLVM GCNHazardRecognizer";
inline constexpr std::string_view kLlvmAndManual = "LLVM GCNHazardRecognizer; CDNA3 and CDNA4 ISA";
inline constexpr std::string_view kLlvmAndAco = "LLVM GCNHazardRecognizer; Mesa ACO";

template <Special kSpecial>
bool Is(const Operation& op) {
  return op.Is(kSpecial);
}
template <Trait kTrait>
bool Has(const Operation& op) {
  return op.Has(kTrait);
}

inline bool Valu(const Operation& op) { return op.IsValu(); }
inline bool Salu(const Operation& op) { return op.IsSalu(); }
inline bool Smem(const Operation& op) { return op.IsSmem(); }
inline bool Vmem(const Operation& op) { return op.IsVmem(); }
inline bool Alu(const Operation& op) { return op.IsValu() || op.IsSalu(); }
inline bool VmemOrLds(const Operation& op) { return op.IsVmem() || op.IsLds(); }
inline bool NotWait(const Operation& op) { return !op.Is(Special::kWait); }
inline bool PlainValu(const Operation& op) { return op.IsValu() && !op.IsMatrix(); }
inline bool NonTranscendental(const Operation& op) { return op.IsValu() && !op.Has(Trait::kTranscendental); }
inline bool ValuWritingExec(const Operation& op) { return op.IsValu() && op.Writes(kExecPair); }
inline bool SaluWritingExec(const Operation& op) { return op.IsSalu() && op.Writes(kExecPair); }

template <Special kSpecial, int kId>
bool AccessesHardwareRegister(const Operation& op) {
  return op.Is(kSpecial) && HardwareRegister(op).id == kId;
}

inline bool IsScalar(const Operand& o) { return !o.registers.IsVector() && o.registers.first != kScc; }
inline bool AnyVector(const Operand& o) { return o.registers.IsVector(); }
inline bool ReadsVector(const Operand& o) { return !o.written && AnyVector(o); }
inline bool WritesVector(const Operand& o) { return o.written && AnyVector(o); }
inline bool ReadsScalar(const Operand& o) { return !o.written && IsScalar(o); }
inline bool WritesScalar(const Operand& o) { return o.written && IsScalar(o); }
inline bool WritesExec(const Operand& o) { return o.written && o.registers.Overlaps(kExecPair); }
inline bool ReadsData(const Operand& o) { return o.role == Role::kData; }
inline bool ReadsAccumulator(const Operand& o) { return o.role == Role::kSource2 && AnyVector(o); }
inline bool ReadsFactor(const Operand& o) { return ReadsVector(o) && o.role != Role::kSource2; }

template <Counter... kCounters>
Waits WaitForZero(const OpenHazard& /*open*/) {
  return Waits::Zero({kCounters...});
}

}  // namespace wavecnt::inline models::pattern
