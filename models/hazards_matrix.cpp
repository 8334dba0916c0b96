// Spacing around MFMA, dot products and WMMA.
#include <algorithm>
#include <array>

#include "models/hazard_patterns.h"

namespace wavecnt::inline models {
namespace {

using namespace pattern;  // NOLINT(google-build-using-namespace): the table is written in its words.
using enum Family;

constexpr Rule kNop = Rule::kMissingNop;
constexpr Families kCdna = Families::Range(kGfx908, kGfx950);
constexpr Families kFromCdna2 = Families::Range(kGfx90a, kGfx950);
constexpr int kLongestMfma = 20;
constexpr int kMostBesideWmma = 16;

bool IsDgemm(const Operation& op) { return op.traits.HasAll({Trait::kMfma, Trait::kDouble}); }
bool IsSmallDgemm(const Operation& op) { return IsDgemm(op) && op.passes == 4; }
bool MfmaOrAccWrite(const Operation& op) { return op.Has(Trait::kMfma) || op.Is(Special::kAccWrite); }
bool IsAccMove(const Operation& op) { return op.Is(Special::kAccRead) || op.Is(Special::kAccWrite); }
bool MemoryOrExport(const Operation& op) { return VmemOrLds(op) || op.unit == Unit::kExport; }
bool OtherVectorUser(const Operation& op) { return PlainValu(op) || MemoryOrExport(op); }
bool XdlWmma(const Operation& op) { return op.traits.HasAll({Trait::kWmma, Trait::kXdl}); }

// Until the whole result is in the register file.
int ResultLatency(Family family, const Operation& mfma) {
  if (IsSmallDgemm(mfma)) return 6;
  if (IsDgemm(mfma) || !mfma.Has(Trait::kXdl)) return mfma.passes + (IsDgemm(mfma) ? 3 : 2);
  return mfma.passes + (family == kGfx950 && mfma.passes > 2 ? 4 : 3);
}

bool SharesAccumulator(const HazardPair& pair) {
  return pair.operand.registers == pair.producer.Find(Role::kDestination) &&
         (pair.family < kGfx942 || pair.producer.passes == pair.consumer.passes);
}

int OverlappedAccumulator(const HazardPair& pair) {
  const auto& [family, producer, consumer, operand, target] = pair;
  const int passes = producer.passes;
  if (family == kGfx908) return 2;
  if (consumer.Has(Trait::kXdl) && !producer.Has(Trait::kXdl)) return 0;
  if (IsDgemm(producer)) return IsSmallDgemm(producer) ? 4 : passes + 1;
  if (family == kGfx90a) return passes + (IsDgemm(consumer) ? 1 : 0);
  if (!producer.Has(Trait::kXdl)) return passes;
  return passes + (family == kGfx950 && (passes > 2 || consumer.Has(Trait::kXdl)) ? 2 : 1);
}

// An accumulator is forwarded only along a chain of one opcode.
int InMixedChain(const HazardPair& pair) {
  return SharesAccumulator(pair) && pair.producer.opcode != pair.consumer.opcode ? OverlappedAccumulator(pair) : 0;
}

int ToAccumulator(const HazardPair& pair) {
  if (!SharesAccumulator(pair)) return OverlappedAccumulator(pair);
  if (IsSmallDgemm(pair.producer)) return IsSmallDgemm(pair.consumer) ? 4 : 0;
  return pair.family >= kGfx942 && pair.producer.passes == 2 ? 2 : 0;
}

int ToFactor(const HazardPair& pair) { return pair.family == kGfx908 ? 4 : ResultLatency(pair.family, pair.producer); }

int ToOtherUser(const HazardPair& pair) {
  const auto& [family, producer, consumer, operand, target] = pair;
  if (family == kGfx908) return producer.passes + (operand.written ? -1 : 2);
  if (IsDgemm(producer) && !operand.written && MemoryOrExport(consumer)) return IsSmallDgemm(producer) ? 9 : 18;
  if (IsDgemm(producer) && operand.written) return IsSmallDgemm(producer) ? 6 : 11;
  return ResultLatency(family, producer);
}

int OverAccumulator(const HazardPair& pair) {
  if (!pair.producer.Has(Trait::kXdl)) return 0;
  return pair.producer.passes - (pair.family == kGfx908 ? 3 : 1);
}

int AfterDot(const HazardPair& pair) {
  const bool chains = pair.operand.written || pair.operand.role == Role::kSource2;
  return chains && pair.producer.opcode == pair.consumer.opcode ? 0 : 3;
}

// At full rate, a sparse WMMA overlaps with half as many VALUs as a dense one of the same length.
int CoexecutedValus(const HazardPair& pair) {
  return pair.producer.passes * (pair.producer.Has(Trait::kSparse) && !pair.target.Has(Quirk::kSlowWmma) ? 1 : 2);
}
int BesideWmma(const HazardPair& pair) { return pair.producer.passes == 1 ? 1 : CoexecutedValus(pair); }

// Neither LLVM nor the manual has a WMMA hold its scales, as it does A, B and the index.
int OverWmmaSource(const HazardPair& pair) {
  const auto overwrites = [&](Role role) { return pair.producer.Find(role).Overlaps(pair.operand.registers); };
  const bool is_scale = pair.producer.Has(Trait::kScaled) && !overwrites(Role::kSource0) && !overwrites(Role::kSource1);
  return is_scale ? 0 : BesideWmma(pair);
}

constexpr auto kHazards = std::to_array<Hazard>({
    {.info = {"valu-vgpr-to-mfma", kNop, kCdna, "an MFMA, or on gfx908 v_accvgpr_write, reads a VGPR that a VALU wrote",
              kLlvmAndManual},
     .producer = {PlainValu, WritesVector},
     .consumer = {MfmaOrAccWrite, ReadsVector},
     .distance = 2,
     .distance_for =
         [](const HazardPair& pair) {
           const bool exempt =
               pair.family == kGfx908 ? pair.operand.registers.first >= kAgpr0 : !pair.consumer.Has(Trait::kMfma);
           return exempt ? 0 : 2;
         }},
    {.info = {"valu-exec-to-mfma", kNop, kCdna, "an MFMA, or on gfx908 v_accvgpr_write, follows a VALU write of EXEC",
              kLlvmAndManual},
     .producer = {Valu, WritesExec},
     .consumer = {MfmaOrAccWrite},
     .distance = 4,
     .distance_for =
         [](const HazardPair& pair) { return pair.family == kGfx908 || pair.consumer.Has(Trait::kMfma) ? 4 : 0; }},
    {.info = {"mfma-to-accumulator", kNop, kCdna,
              "an MFMA accumulates onto another's result before it can be forwarded", kLlvmAndManual},
     .producer = {Has<Trait::kMfma>, WritesVector},
     .consumer = {Has<Trait::kMfma>, ReadsAccumulator},
     .distance = kLongestMfma,
     .distance_for = ToAccumulator},
    {.info =
         {"sgemm-to-xdl-accumulator",
          kNop,
          {kGfx942, kGfx950},
          "another kind of MFMA accumulates onto an f32 MFMA's result, with other registers or another length",
          "The CDNA3 ISA asks for it. LLVM GCNHazardRecognizer says that it needs no wait state, and does not pad it",
          Evidence::kDisputed,
          "mfma-to-accumulator"},
     .producer = {[](const Operation& op) {
                    return op.Has(Trait::kMfma) && !op.traits.HasAny({Trait::kXdl, Trait::kDouble});
                  },
                  WritesVector},
     .consumer = {[](const Operation& op) { return op.traits.HasAll({Trait::kMfma, Trait::kXdl}); }, ReadsAccumulator},
     .distance = 16,
     .distance_for = [](const HazardPair& pair) { return SharesAccumulator(pair) ? 0 : int{pair.producer.passes}; }},
    {.info = {"mfma-mixed-chain",
              kNop,
              {kGfx942, kGfx950},
              "an MFMA accumulates onto the whole result of one with the same length and another opcode",
              "LLVM GCNHazardRecognizer, and its pull request 218363, which found that 4 passes need 5"},
     .producer = {Has<Trait::kMfma>, WritesVector},
     .consumer = {Has<Trait::kMfma>, ReadsAccumulator},
     .distance = kLongestMfma,
     .distance_for = [](const HazardPair& pair) { return std::min(InMixedChain(pair), pair.producer.passes + 1); }},
    {.info = {"mfma-mixed-chain-margin",
              kNop,
              {kGfx950},
              "such a chain lacks only the last of LLVM's wait states",
              "LLVM GCNHazardRecognizer pads it as an overlap, which is one more than its pull request 218363 found "
              "to be needed. The CDNA4 ISA asks for none between MFMAs of equal length",
              Evidence::kDisputed},
     .producer = {Has<Trait::kMfma>, WritesVector},
     .consumer = {Has<Trait::kMfma>, ReadsAccumulator},
     .distance = kLongestMfma,
     .distance_for = InMixedChain},
    {.info = {"mfma-to-factor", kNop, kCdna, "an MFMA takes another's result as A, B or index", kLlvmAndManual},
     .producer = {Has<Trait::kMfma>, WritesVector},
     .consumer = {Has<Trait::kMfma>, ReadsFactor},
     .distance = kLongestMfma,
     .distance_for = ToFactor},
    {.info = {"mfma-result", kNop, kCdna, "a VALU, memory instruction or export reads or overwrites an MFMA's result",
              kLlvmAndManual},
     .producer = {Has<Trait::kMfma>, WritesVector},
     .consumer = {OtherVectorUser, AnyVector},
     .distance = kLongestMfma,
     .distance_for = ToOtherUser},
    {.info = {"mfma-accumulator-overwrite", kNop, kCdna, "the accumulator that an MFMA is still reading is overwritten",
              kLlvmAndManual},
     .producer = {Has<Trait::kMfma>, ReadsAccumulator},
     .consumer = {OtherVectorUser, WritesVector},
     .distance = 15,
     .distance_for = OverAccumulator},
    {.info = {"accvgpr-write", kNop, {kGfx908}, "an MFMA or v_accvgpr_read reads what v_accvgpr_write wrote", kLlvm},
     .producer = {Is<Special::kAccWrite>, WritesVector},
     .consumer = {[](const Operation& op) { return op.Has(Trait::kMfma) || op.Is(Special::kAccRead); }, ReadsVector},
     .distance = 3,
     .distance_for = [](const HazardPair& pair) { return pair.operand.role == Role::kSource2 ? 1 : 3; }},
    {.info = {"accvgpr-read-to-memory", kNop, {kGfx908}, "a memory instruction reads what v_accvgpr_read wrote", kLlvm},
     .producer = {Is<Special::kAccRead>, WritesVector},
     .consumer = {VmemOrLds, ReadsVector},
     .distance = 2},
    {.info = {"accvgpr-move-between",
              kNop,
              {kGfx908},
              "only an accvgpr move stands between a VALU write and a memory read of it",
              kLlvm},
     .producer = {PlainValu, WritesVector},
     .consumer = {VmemOrLds, ReadsVector},
     .distance = 2,
     .marker = IsAccMove,
     .needs_marker = true},
    {.info = {"dgemm-between",
              kNop,
              {kGfx90a},
              "only a 64-bit MFMA stands between a VALU write and a memory read of it",
              kLlvm},
     .producer = {PlainValu, WritesVector},
     .consumer = {VmemOrLds, ReadsVector},
     .distance = 2,
     .marker = IsDgemm,
     .needs_marker = true},
    {.info = {"dgemm-to-fma", kNop, kFromCdna2, "v_fma_f64 or v_fmac_f64 follows a 64-bit MFMA", kLlvm},
     .producer = {IsDgemm},
     .consumer = {Is<Special::kDoubleFma>},
     .distance = 2},
    {.info = {"dot-result", kNop, kFromCdna2,
              "a dot product's result is read or overwritten, other than by the same opcode accumulating",
              kLlvmAndManual},
     .producer = {Has<Trait::kDot>, WritesVector},
     .consumer = {[](const Operation& op) { return op.IsValu() || MemoryOrExport(op); }, AnyVector},
     .distance = 3,
     .distance_for = AfterDot},
    {.info = {"wmma-to-factor", kNop, FamiliesFrom(kGfx11),
              "a WMMA takes the result of the one before as A, B or index", kLlvmAndAco},
     .producer = {Has<Trait::kWmma>, WritesVector},
     .consumer = {Has<Trait::kWmma>, ReadsFactor},
     .spacing = Spacing::kValus},
    {.info = {"wmma-overlap-factor", kNop, FamiliesFrom(kGfx125),
              "a WMMA takes the result of one that is still running as A, B or index", kLlvm},
     .producer = {XdlWmma, WritesVector},
     .consumer = {XdlWmma, ReadsFactor},
     .spacing = Spacing::kValus,
     .distance = kMostBesideWmma + 1,
     .distance_for = [](const HazardPair& pair) { return BesideWmma(pair) + 1; }},
    {.info = {"wmma-overlap-result", kNop, FamiliesFrom(kGfx125),
              "a VALU reads or overwrites the result of a WMMA that is still running", kLlvm},
     .producer = {XdlWmma, WritesVector},
     .consumer = {PlainValu, AnyVector},
     .spacing = Spacing::kValus,
     .distance = kMostBesideWmma,
     .distance_for = BesideWmma},
    {.info = {"wmma-overlap-source", kNop, FamiliesFrom(kGfx125),
              "a VALU overwrites A, B or the index of a WMMA that is still running", kLlvm},
     .producer = {XdlWmma, ReadsFactor},
     .consumer = {PlainValu, WritesVector},
     .spacing = Spacing::kValus,
     .distance = kMostBesideWmma,
     .distance_for = OverWmmaSource},
    {.info = {"wmma-overlap-accumulator", kNop, FamiliesFrom(kGfx125),
              "a VALU overwrites the C of a WMMA that is still running, where that is not its D",
              "LLVM issue 222932, which shows wrong results"},
     .producer = {XdlWmma, ReadsAccumulator},
     .consumer = {PlainValu, WritesVector},
     .spacing = Spacing::kValus,
     .distance = kMostBesideWmma,
     .distance_for =
         [](const HazardPair& pair) { return pair.producer.Writes(pair.operand.registers) ? 0 : BesideWmma(pair); }},
});

}  // namespace

std::span<const Hazard> MatrixHazards() { return kHazards; }

}  // namespace wavecnt::inline models
