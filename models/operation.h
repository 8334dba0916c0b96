// What one instruction does, as a flat record. Statements with the same text share one record, and nothing
// that reads it needs a mnemonic.
#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstdint>
#include <optional>

#include "models/counters.h"
#include "models/recipe.h"
#include "models/registers.h"
#include "support/enum_set.h"
#include "support/shared.h"

namespace wavecnt::inline models {

enum class Unit : uint8_t {
  kUnknown,  // A word that could not be decoded.
  kControl,  // The SOPP format: branches, waits, nops, messages.
  kScalarAlu,
  kVectorAlu,
  kScalarMemory,
  kVectorMemory,
  kLds,
  kParamLoad,
  kExport,
};

enum class Flow : uint8_t {
  kNext,
  kBranch,
  kConditionalBranch,
  kCall,
  kIndirectCall,
  kIndirectJump,
  kRelativeJump,  // s_add_pc_i64
  kEnd,
  kUnmodelled,  // The fork and join stack of early GCN.
};

// Instructions that some rule singles out.
enum class Special : uint8_t {
  kNone,
  kNop,
  kVectorNop,
  kVectorMove,
  kLdsNop,
  kWait,
  kDelay,
  kClause,
  kBarrier,
  kBarrierSignal,
  kBarrierWait,
  kBarrierInit,  // These three are for named barriers.
  kBarrierJoin,
  kBarrierLeave,
  kMessage,
  kTraceData,
  kSetRegister,
  kGetRegister,
  kSetVskip,
  kReturnFromException,
  kDenormMode,
  kSetPriority,
  kSleep,
  kHalt,
  kWaveSync,  // ds_gws_*
  kScalarWriteback,
  kScalarInvalidate,
  kArrayInvalidate,  // Of the cache of a shader array, GL1.
  kInstructionPrefetch,
  kScalarPrefetch,
  kWideShift,
  kSetVgprMsb,
  kIndexOn,
  kIndexMode,
  kIndexOff,
  kCodeEnd,
  kReadLane,
  kReadFirstLane,
  kWriteLane,
  kDivFmas,
  kDoubleFma,
  kAccRead,
  kAccWrite,
  kAsyncBarrierArrive,
  kTimer,
  kTrap,
};

enum class Trait : uint8_t {
  // Vector memory formats.
  kBuffer,
  kImage,
  kFlatFormat,  // flat_*, global_* and scratch_*
  kGenericFlat,
  kScratch,
  kIndexedBuffer,  // Its first address register counts records, not bytes.
  kScalesOffset,   // Its offset register counts in units of the bytes that it moves.
  kNonSequentialAddress,
  kPointSample,
  // What a memory instruction does. An atomic is neither a load nor a store.
  kLoad,
  kStore,
  kAtomic,
  kFloatAtomic,
  kComparesAndSwaps,
  kLoadsToLds,
  kStoresFromLds,
  kStoresUpperHalf,
  kSignExtends,
  kNarrowLoad,   // A scalar load of less than a dword.
  kLoadsByLane,  // Its lanes get different values though they give one address.
  kTouchesLds,
  kTwoOffsets,
  kGds,
  kAddsThreadId,
  kCountsInLds,  // ds_append and ds_consume, whose address is in M0.
  kIndirectLds,  // Which bytes it touches depends on what they hold.
  kWriteback,
  kInvalidate,
  kNamesL0,  // An invalidate with no scope bits whose name says that it is of L0 alone,
  kNamesL2,  // ... or of L2.
  kTensor,
  // ALU.
  kTranscendental,
  kDouble,
  kWideInteger,
  kQuarterRate,
  kScalarFloat,
  kPackedFloat,  // Of two 32-bit floats.
  kDpp,
  kReversedDpp,  // DPP permutes its second source, since the hardware exchanges the two first.
  kDot,
  kMfma,
  kWmma,
  kXdl,
  kSparse,
  kScaled,
  kPermuteLanes,
  kCarryIn,
  kWritesNull,  // It holds up readers of SGPRs as a write of a real one does.
  kCompare,
  kPartialWrite,   // Moves its result into the upper bits of a register.
  kLowWrite,       // Writes the lowest byte or word only.
  kTableLookup,    // v_perm_pk16
  kDual,           // VOPD
  kCrossedHalves,  // A packed 32-bit float instruction whose low result takes the high half of a later source.
  kInterpolate,
  kRelative,              // Adds M0 to a register number.
  kTwoIndices,            // ... one field of it to the source's, and another to the destination's.
  kReadsZeroFlag,         // vccz or execz as data.
  kReadsLdsDirect,        // lds_direct as data.
  kReadsLdsAperture,      // src_shared_base or src_shared_limit as data.
  kReadsFlatScratchBase,  // src_flat_scratch_base as data.
};
using Traits = EnumSet<Trait>;

// The things that a counter counts. models/queues.h says which counter, and in what order.
enum class Event : uint8_t {
  kLoad,
  kSample,
  kBvh,
  kStore,
  kFlatLoad,
  kFlatStore,
  kFlatLds,
  kLds,
  kGds,
  kScalarMemory,
  kMessage,
  kMessageReturn,
  kBarrierResult,
  kParamLoad,
  kAsyncLoad,
  kAsyncStore,
  kAsyncArrive,
  kTensor,
  // These last until the sources have been read.
  kExportColor,
  kExportPosition,
  kExportParameter,
  kExportPrimitive,
  kExportDualSource,
  kGdsSources,
  kStoreData,
  kVectorTranslation,
  kScalarTranslation,
  // These matter only in expert scheduling mode.
  kLdsSources,
  kFlatSources,
  kBufferSources,
  kXdlResult,
  kTranscendentalResult,
  kDoubleResult,
  kValuResult,
};
using Events = EnumSet<Event>;
inline constexpr size_t kEventCount = Index(Event::kValuResult) + 1;

// How far a memory instruction's coherence bits reach.
enum class Scope : uint8_t { kNone, kWorkgroup, kDevice, kSystem };

enum class Role : uint8_t {
  kDestination,
  kSource0,
  kSource1,
  kSource2,
  kExtraSource,  // A sparse index or a scale.
  kLaneMask,
  kCarryOut,
  kOldValue,  // The part of a destination that is kept.
  kAddress,
  kData,
  kDescriptor,
  kOffset,
  kState,  // EXEC, M0, SCC or FLAT_SCRATCH, without being named.
};

enum class Half : uint8_t { kBoth, kLow, kHigh };

inline bool AreOppositeHalves(Half a, Half b) { return a != Half::kBoth && b != Half::kBoth && a != b; }

// The field of s_set_vgpr_msb, or the bit of s_set_gpr_idx_on, that applies to an operand.
enum class Bank : uint8_t { kSource0, kSource1, kSource2, kDestination, kNone };

// A register that is both read and written appears twice.
struct Operand {
  RegisterRange registers;
  Role role = Role::kState;
  bool written = false;
  bool implicit = false;
  bool indexed = false;  // An unknown amount is added to the register number.
  Half half = Half::kBoth;
  Bank bank = Bank::kNone;

  bool operator==(const Operand&) const = default;
};

// The arithmetic of the scalar instructions whose values are followed. models/semantics.cpp has a row for each.
enum class ScalarFunction : uint8_t {
  kUnknown,
  kMove,
  kConditionalMove,
  kSelect,
  kGetPc,
  kAdd,
  kAddCarry,
  kSubtract,
  kSubtractBorrow,
  kMultiply,
  kMultiplyHigh,
  kMinimum,
  kMaximum,
  kAbsolute,
  kNot,
  kAnd,
  kOr,
  kXor,
  kAndNot,
  kOrNot,
  kShiftLeft,
  kShiftRight,
  kShiftAdd,
  kExtractField,
  kExtendByte,
  kExtendShort,
  kCountOnes,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kBitClear,
  kBitSet,
  kClearBit,  // Its second source is its destination.
};

struct ScalarAction {
  ScalarFunction function = ScalarFunction::kUnknown;
  bool is_signed = false;
  bool wide = false;
  uint8_t shift = 0;  // Of kShiftAdd.

  bool operator==(const ScalarAction&) const = default;
};

// What a scalar instruction does to each bit of a lane mask.
struct MaskAction {
  enum class Form : uint8_t {
    kNone,
    kPlain,
    kSavesExec,   // Its second source is EXEC. The result goes to EXEC, and the old EXEC to the destination.
    kWritesExec,  // ... and the result goes to both.
  };
  Form form = Form::kNone;
  uint8_t truth = 0;  // Bit 2 * a + b is the result where the sources have the bits a and b.

  bool operator==(const MaskAction&) const = default;
};

// What a conditional branch tests. It is taken when the register is zero, or when it is not.
enum class Condition : uint8_t { kNone, kSccZero, kSccSet, kVccZero, kVccSet, kExecZero, kExecSet, kDebugger };

// What every pass asks of every instruction comes first, so that it lies together in the cache.
struct Operation {
  Unit unit = Unit::kUnknown;
  Flow flow = Flow::kNext;
  Special special = Special::kNone;
  Condition condition = Condition::kNone;
  Scope scope = Scope::kNone;
  bool is_non_temporal = false;  // nt or slc.
  bool has_dlc = false;
  WaitEncoding wait_encoding = WaitEncoding::kNone;
  Counter wait_counter = Counter::kLoad;  // Of a WaitEncoding::kSingle.
  ScalarAction action;
  MaskAction mask_action;
  uint8_t size = 4;          // In bytes.
  uint8_t passes = 0;        // Of a matrix instruction; a pass is four cycles.
  uint8_t dwords = 0;        // Moved by a memory instruction, for each lane.
  uint8_t access_bytes = 0;  // At one address of one lane.
  uint16_t flops = 0;        // For each lane. A multiply-add is two, and integer matrix work counts too.
  uint32_t form = 0;         // Dense in a program. Those that differ only in registers or branch offset share one.
  Events events;
  RegisterSketch touched;  // By its operands. An unknown index may touch any.
  Waits waits;             // Performed before the instruction itself.
  Traits traits;
  absl::InlinedVector<Operand, 6> operands;
  uint32_t opcode = 0;
  uint32_t id = 0;        // Dense too, for tables of derived facts.
  int32_t immediate = 0;  // The 16-bit field of a scalar instruction, or a memory instruction's offset.
  std::array<std::optional<int64_t>, 2> constants;  // Sources 0 and 1, where they are numbers.
  Shared<Recipe> recipe;

  bool operator==(const Operation&) const = default;

  bool Has(Trait trait) const { return traits.Has(trait); }
  bool Is(Special wanted) const { return special == wanted; }
  bool IsValu() const { return unit == Unit::kVectorAlu; }
  bool IsSalu() const { return unit == Unit::kScalarAlu; }
  bool IsVmem() const { return unit == Unit::kVectorMemory; }
  bool IsSmem() const { return unit == Unit::kScalarMemory; }
  bool IsLds() const { return unit == Unit::kLds; }
  bool IsMemory() const { return IsVmem() || IsSmem() || IsLds(); }
  bool IsMatrix() const { return traits.HasAny({Trait::kMfma, Trait::kWmma}); }
  bool ArrivesAtBarrier() const { return Is(Special::kBarrier) || Is(Special::kBarrierSignal); }
  bool IsCounterWait() const { return Is(Special::kWait) && wait_encoding != WaitEncoding::kAlu; }
  bool IsPadding() const {
    return Is(Special::kWait) || Is(Special::kNop) || Is(Special::kVectorNop) || Is(Special::kDelay);
  }
  bool HasBranchOffset() const {
    return flow == Flow::kBranch || flow == Flow::kConditionalBranch || flow == Flow::kCall;
  }
  bool CanFallThrough() const { return flow == Flow::kNext || flow == Flow::kConditionalBranch || IsCall(); }
  bool IsCall() const { return flow == Flow::kCall || flow == Flow::kIndirectCall; }

  bool Touches(RegisterRange range, bool written) const {
    for (const Operand& operand : operands) {
      if (operand.written == written && operand.registers.Overlaps(range)) return true;
    }
    return false;
  }
  bool Reads(RegisterRange range) const { return Touches(range, false); }
  bool Writes(RegisterRange range) const { return Touches(range, true); }

  // The first operand in this role; empty if there is none.
  RegisterRange Find(Role role) const {
    for (const Operand& operand : operands) {
      if (operand.role == role) return operand.registers;
    }
    return {};
  }
};

// The operand of s_setreg and s_getreg.
struct HardwareRegister {
  static constexpr int kMode = 1;
  static constexpr int kSchedulingMode = 26;

  explicit HardwareRegister(const Operation& op)
      : id(op.immediate & 63), offset((op.immediate >> 6) & 31), width(((op.immediate >> 11) & 31) + 1) {}
  bool Covers(int bit) const { return offset <= bit && bit < offset + width; }

  int id;
  int offset;
  int width;
};

// s_sendmsg(MSG_DEALLOC_VGPRS). Before gfx11 its number means something else.
inline bool SendsDealloc(const Operation& op) { return op.Is(Special::kMessage) && (op.immediate & 0xff) == 3; }
inline bool DeallocatesVgprs(const Target& target, const Operation& op) {
  return target.family() >= Family::kGfx11 && SendsDealloc(op);
}

inline bool SleepsForever(const Operation& op) { return op.Is(Special::kSleep) && (op.immediate & 0x8000) != 0; }

// Of a scalar load. gfx6 and gfx7 count it in dwords.
inline int64_t ScalarOffsetBytes(const Target& target, const Operation& op) {
  return int64_t{op.immediate} * (target.family() >= Family::kGfx8 ? 1 : 4);
}

}  // namespace wavecnt::inline models
