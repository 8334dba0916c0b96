// missing-delay-alu and redundant-delay-alu.
//
//   v_mul_f32 v1, v2, v3
//   s_delay_alu instid0(VALU_DEP_1)     lets other waves issue, where this one would hold the pipe until v1 is ready
//   v_add_f32 v4, v1, v1
//
// The state is the ALU results that are not yet ready, each with its distance on its pipe. Paths that reach a point
// with different halves of a delay still to act are kept apart, as tracks.
#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "verifier/hazards/hazard_checks.h"
#include "verifier/walk.h"

namespace wavecnt::inline verifier {
namespace {

// The least that any result takes, on the main and the transcendental pipe.
constexpr std::array<int, 2> kShortestLatency = {5, 7};

struct Result {
  RegisterRange registers;
  Half half = Half::kBoth;
  DelayPipe pipe = DelayPipe::kValu;
  uint8_t distance = 0;     // 1 for the latest instruction on its pipe.
  uint8_t valus_after = 0;  // Of a transcendental.
  uint8_t cycles = 0;       // Until it is ready.
  bool doubtful = false;    // Sources differ on whether it is ready, so a delay is neither asked for nor faulted.
  uint32_t producer = 0;

  std::pair<uint32_t, uint64_t> Key() const {
    return {producer, uint64_t{registers.first} << 24 | uint64_t{distance} << 16 | uint64_t{valus_after} << 8 |
                          (doubtful ? 1U : 0U)};
  }
  DelayId Id() const { return {pipe, pipe == DelayPipe::kSalu ? cycles : distance}; }
};

struct Track {
  uint32_t delay = kNowhere;
  std::array<int8_t, 2> countdown = {-1, -1};  // Instructions until each half acts; negative once it has.
  std::vector<Result> results;

  std::tuple<uint32_t, int8_t, int8_t> Key() const { return {delay, countdown[0], countdown[1]}; }
};

bool Settles(DelayId id, const Result& result) {
  return id.pipe == result.pipe &&
         (id.pipe == DelayPipe::kSalu ? id.count >= result.cycles : id.count <= result.distance);
}

// What became of one half of one delay, over all paths.
struct Outcome {
  bool useful = false;
  DelayId wanted;  // By its instruction, on the same pipe.
};
using Outcomes = absl::flat_hash_map<std::pair<uint32_t, int>, Outcome>;

class DelayStepper {
 public:
  using State = std::vector<Track>;

  DelayStepper(const Check& check, Outcomes& outcomes)
      : check_(check), outcomes_(outcomes), family_(check.program.target.family()) {}

  static State Entry() { return State(1); }

  static bool Join(State& into, const State& from) {
    return JoinEntries(into, from, [](Track& kept, const Track& other) {
      return JoinEntries(kept.results, other.results, [](Result& result, const Result& twin) {
        return std::exchange(result.cycles, std::max(result.cycles, twin.cycles)) < twin.cycles;
      });
    });
  }

  void Step(uint32_t at, State& state, Findings& findings) {
    const Operation& op = check_.program.op(at);
    for (Track& track : state) {
      if (op.Is(Special::kDelay)) {
        Arm(at, track);
      } else {
        Issue(at, track, findings);
      }
    }
    if (state.size() == 1) return;
    for (const Track& track : std::exchange(state, {})) Join(state, {track});
  }

 private:
  DelayId HalfOf(const Track& track, int half) const {
    const Delay delay = DecodeDelay(check_.program.op(track.delay).immediate);
    return half == 0 ? delay.first : delay.second;
  }

  void Arm(uint32_t at, Track& track) {
    const Delay delay = DecodeDelay(check_.program.op(at).immediate);
    track.delay = at;
    track.countdown = {static_cast<int8_t>(delay.first.empty() ? -1 : 0),
                       static_cast<int8_t>(delay.second.empty() ? -1 : delay.skip)};
  }

  void Issue(uint32_t at, Track& track, Findings& findings) {
    const Operation& op = check_.program.op(at);
    ApplyImplicitWaits(op, track.results);
    const bool is_alu = op.IsValu() || op.IsSalu();
    // A half that lands on a wait or a nop still holds up the instruction after it.
    const bool passes_on = op.Is(Special::kWait) || op.Is(Special::kNop) || op.Is(Special::kSetVgprMsb);
    std::array<DelayId, 2> acting;
    for (int half = 0; half < 2; ++half) {
      int8_t& countdown = track.countdown[static_cast<size_t>(half)];
      if (countdown == 0 && !passes_on) acting[static_cast<size_t>(half)] = HalfOf(track, half);
      if (countdown > 0 || (countdown == 0 && !passes_on)) --countdown;
    }
    if (is_alu && !track.results.empty()) CheckSources(at, acting, track, findings);
    std::erase_if(track.results, [&](const Result& r) { return Settles(acting[0], r) || Settles(acting[1], r); });
    if (track.countdown[0] < 0 && track.countdown[1] < 0) track.delay = kNowhere;
    if (is_alu) AddResults(at, track.results);
    Advance(op, track.results);
  }

  // A VALU's SGPR has been written, so every older result on its pipe is ready too.
  static void SettleScalarResults(Counters awaited, bool sure, std::vector<Result>& results) {
    for (const Result& result : std::vector(results)) {
      if (result.pipe == DelayPipe::kSalu || result.registers.IsVector()) continue;
      const bool is_awaited = awaited.Has(result.registers.Overlaps(kVccPair) ? Counter::kVaVcc : Counter::kVaSdst);
      if (sure && is_awaited && !result.doubtful) {
        std::erase_if(results, [&](const Result& other) { return Settles(result.Id(), other); });
      } else if (sure || is_awaited) {
        for (Result& other : results) other.doubtful = other.doubtful || Settles(result.Id(), other);
      }
    }
  }

  static void ApplyImplicitWaits(const Operation& op, std::vector<Result>& results) {
    if (AwaitsValuResults(op) || op.unit == Unit::kUnknown) results.clear();
    if (results.empty() || op.IsValu()) return;
    Counters awaited;
    bool names_register = false;
    for (const Operand& operand : op.operands) {
      if (operand.implicit) continue;
      names_register = true;
      if (operand.registers.end() <= kM0)
        awaited.Add(operand.registers.Overlaps(kVccPair) ? Counter::kVaVcc : Counter::kVaSdst);
    }
    if (op.IsSmem()) awaited = {Counter::kVaSdst, Counter::kVaVcc};
    for (const Counter counter : op.waits.counters()) awaited.AddIf(op.waits[counter] == 0, counter);
    if (names_register || !awaited.empty()) SettleScalarResults(awaited, names_register, results);
    for (Result& result : results) {
      const bool waited = result.pipe == DelayPipe::kSalu ? awaited.Has(Counter::kSaSdst)
                                                          : op.waits[Counter::kVaVdst] < result.distance;
      result.doubtful = result.doubtful || waited;
    }
  }

  enum class Use : uint8_t { kNone, kDoubtful, kSure };

  Use UseOf(const Operation& op, const Result& result) const {
    Use use = Use::kNone;
    for (const Operand& operand : op.operands) {
      if (operand.written || !operand.registers.Overlaps(result.registers)) continue;
      if (IsForwarded(check_.program.op(result.producer), op, operand)) continue;
      const bool other_half = AreOppositeHalves(operand.half, result.half);
      use = std::max(
          use, result.doubtful || operand.implicit || operand.indexed || other_half ? Use::kDoubtful : Use::kSure);
    }
    return use;
  }

  void CheckSources(uint32_t at, const std::array<DelayId, 2>& acting, Track& track, Findings& findings) {
    const Operation& op = check_.program.op(at);
    std::array<const Result*, 3> latest = {};  // For each pipe.
    for (const Result& result : track.results) {
      const Use use = UseOf(op, result);
      if (use == Use::kNone) continue;
      for (int half = 0; half < 2; ++half) {
        const DelayId id = acting[static_cast<size_t>(half)];
        if (id.pipe != result.pipe) continue;
        Outcome& outcome = outcomes_[{track.delay, half}];
        outcome.useful = outcome.useful || id == result.Id() || id.pipe == DelayPipe::kSalu;
        outcome.wanted = result.Id();
      }
      const Result*& best = latest[Index(result.pipe)];
      if (use == Use::kSure && (best == nullptr || !Settles(best->Id(), result))) best = &result;
    }
    auto& [valu, transcendental, salu] = latest;
    if (valu != nullptr && transcendental != nullptr && valu->distance > transcendental->valus_after) valu = nullptr;
    if (valu != nullptr && transcendental != nullptr) salu = nullptr;  // A delay has two halves only.

    Finding finding = {.rule = Rule::kMissingDelayAlu, .severity = Severity::kPerf, .instruction = at};
    std::vector<DelayId> needed;
    for (const Result* result : latest) {
      if (result == nullptr) continue;
      needed.push_back(result->Id());
      if (Settles(acting[0], *result) || Settles(acting[1], *result)) continue;
      finding.producer = result->producer;
      finding.registers = result->registers;
    }
    if (finding.producer != kNowhere && check_.Wants(finding.rule, at)) {
      finding.message =
          RegisterName(finding.registers) + " is not ready, and with no delay the ALU stalls for every wave";
      finding.producer_note = "computed here";
      finding.CureWith(SetDelays{needed});
      findings.push_back(std::move(finding));
    }
    // With a delay or without one, the instruction has now waited for its sources.
    std::erase_if(track.results, [&](const Result& result) {
      return UseOf(op, result) == Use::kSure ||
             std::ranges::any_of(needed, [&](DelayId id) { return Settles(id, result); });
    });
  }

  void AddResults(uint32_t at, std::vector<Result>& results) const {
    const Operation& op = check_.program.op(at);
    std::erase_if(results, [&](const Result& result) { return op.Writes(result.registers); });
    // The addends after s_getpc count bytes, so compilers put nothing in between.
    const bool makes_address =
        check_.program.instructions[at].makes_address || check_.program.instructions[at].has_symbol;
    const auto add = [&](const Operand& operand) {
      results.push_back({.registers = operand.registers,
                         .half = operand.half,
                         .pipe = DelayPipeOf(op, family_),
                         .cycles = static_cast<uint8_t>(DelayLatency(op, family_)),
                         .doubtful = operand.implicit || operand.indexed || makes_address,
                         .producer = at});
    };
    for (const Operand& operand : op.operands) {
      if (operand.written && operand.registers.first != kScc) add(operand);
    }
    if (op.Has(Trait::kWritesNull)) add({.registers = Registers(kNull)});
  }

  void Advance(const Operation& op, std::vector<Result>& results) const {
    const DelayPipe pipe = DelayPipeOf(op, family_);
    const int cycles = Progress(Spacing::kWaitStates, op, family_);
    for (Result& result : results) {
      if (result.pipe == pipe) ++result.distance;
      if (result.pipe == DelayPipe::kTranscendental && pipe == DelayPipe::kValu) ++result.valus_after;
      result.cycles = static_cast<uint8_t>(std::max(0, result.cycles - cycles));
      // Estimates of the longer latencies vary from one opcode and one source to the next.
      const int elapsed = DelayLatency(check_.program.op(result.producer), family_) - result.cycles;
      result.doubtful =
          result.doubtful || (result.pipe != DelayPipe::kSalu && elapsed >= kShortestLatency[Index(result.pipe)]);
    }
    std::erase_if(results, [](const Result& r) { return r.cycles == 0 || r.distance > DelayReach(r.pipe); });
  }

  const Check& check_;
  Outcomes& outcomes_;
  Family family_;
};

// Conditional text and the fill of an alignment may not always be what they are now.
bool IsNearVariance(const Program& program, uint32_t delay) {
  constexpr uint32_t kReach = 12;  // More than a delay can count back, or skip ahead.
  const size_t end = std::min<size_t>(program.instructions.size(), delay + kReach);
  for (uint32_t at = delay - std::min(delay, kReach); at < end; ++at) {
    if (program.instructions[at].variance != Variance::kNone || program.instructions[at].is_fill) return true;
  }
  return false;
}

void ReportIfRedundant(const Check& check, uint32_t at, const Outcomes& outcomes, Findings& findings) {
  const Delay delay = DecodeDelay(check.program.op(at).immediate);
  std::string message = delay.first.empty() && delay.second.empty() ? "this delay waits for nothing" : "";
  std::vector<Edit> edits;
  if (!message.empty()) edits.push_back({at, Remove{}});
  for (int half = 0; half < 2; ++half) {
    const DelayId id = half == 0 ? delay.first : delay.second;
    const auto found = outcomes.find(std::pair(at, half));
    if (id.empty() || (found != outcomes.end() && found->second.useful)) continue;
    edits.push_back({at, SetDelayHalf{half, found == outcomes.end() ? DelayId() : found->second.wanted}});
    if (!message.empty()) message += "; ";
    message += found == outcomes.end()
                   ? fmt::format("instid{}({}) waits for nothing that its instruction needs", half, DelayIdName(id))
                   : fmt::format("instid{}({}) is aimed at the wrong producer, and its instruction needs {}", half,
                                 DelayIdName(id), DelayIdName(found->second.wanted));
  }
  if (message.empty()) return;
  findings.push_back({.rule = Rule::kRedundantDelayAlu,
                      .severity = Severity::kPerf,
                      .instruction = at,
                      .message = message,
                      .edits = edits});
}

}  // namespace

void CheckDelays(const Check& check, bool is_alone, Findings& findings) {
  Outcomes outcomes;
  if (!is_alone) Walker<DelayStepper>(check, outcomes).Run(findings);
  for (const Block& block : check.function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (!check.program.op(at).Is(Special::kDelay) || check.program.annotation(at).keep) continue;
      if (!check.Wants(Rule::kRedundantDelayAlu, at) || IsNearVariance(check.program, at)) continue;
      if (!is_alone) {
        ReportIfRedundant(check, at, outcomes, findings);
        continue;
      }
      findings.push_back({.rule = Rule::kRedundantDelayAlu,
                          .severity = Severity::kPerf,
                          .instruction = at,
                          .message = "a SIMD holds one wave of this kernel, so a delay frees cycles for no other",
                          .edits = {{at, Remove{}}}});
    }
  }
}

}  // namespace wavecnt::inline verifier
