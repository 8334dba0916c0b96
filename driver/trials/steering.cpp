#include "driver/trials/steering.h"

#include <algorithm>
#include <bit>

#include "analysis/dataflow.h"

namespace wavecnt::inline driver {
namespace {

// What a value was computed from. Parameters share bits if there are too many, which only costs some trials.
using Influences = uint64_t;

constexpr int kScalarBits = 32;
constexpr int kPointerBits = 12;
constexpr Influences kFromScalars = (Influences{1} << kScalarBits) - 1;
constexpr Influences kFromPointers = ((Influences{1} << kPointerBits) - 1) << kScalarBits;
constexpr Influences kFromIndices = kFromPointers << kPointerBits;  // Data of each pointer, not yet taken as a float.
constexpr Influences kFromData = Influences{1} << 56;
constexpr Influences kFromLds = Influences{1} << 57;
constexpr Influences kFromWorkgroup = Influences{1} << 58;
constexpr Influences kFromShape = Influences{1} << 59;
constexpr Influences kFromGrid = Influences{1} << 60;
constexpr Influences kPointsToArguments = Influences{1} << 61;
constexpr Influences kPointsToPacket = Influences{1} << 62;
constexpr Influences kFromThread = Influences{1} << 63;

constexpr size_t kMostComparedConstants = 4;
constexpr uint32_t kNoDistance = UINT32_MAX;

bool IsComparison(const Operation& op) {
  return op.Has(Trait::kCompare) || (op.Has(Trait::kScalarFloat) && op.Writes(Registers(kScc))) ||
         EnumSet<ScalarFunction>::Range(ScalarFunction::kEqual, ScalarFunction::kGreaterEqual).Has(op.action.function);
}

bool IsAddressOperand(const Operand& operand) {
  return operand.role == Role::kAddress || operand.role == Role::kDescriptor || operand.role == Role::kOffset;
}

class SteeringProblem {
 public:
  struct State {
    std::vector<Influences> registers;
    Influences lds = 0;
    Influences scratch = 0;
    std::array<uint32_t, kSgprCount> distances = {};  // Of a pointer's lower word, from the start of the arguments.
  };

  SteeringProblem(const Program& program, const Function& code, const KernelMetadata* metadata,
                  const std::vector<KernelParameter>& parameters)
      : program_(program), code_(code) {
    int scalars = 0;
    int pointers = 0;
    for (const KernelParameter& parameter : parameters) {
      const int bit = parameter.is_pointer() ? kScalarBits + pointers++ % kPointerBits : scalars++ % kScalarBits;
      bits_.push_back(Influences{1} << bit);
      AddWords(parameter.offset, parameter.size, bits_.back());
    }
    for (size_t index = 0; metadata != nullptr && index < metadata->arguments.size(); ++index) {
      const KernelArgument& argument = metadata->arguments[index];
      if (argument.kind.starts_with("hidden_group_size")) AddWords(argument.offset, argument.size, kFromShape);
      if (argument.kind.starts_with("hidden_block_count")) AddWords(argument.offset, argument.size, kFromGrid);
    }
  }

  State Entry() const {
    const Descriptor& descriptor = *code_.descriptor;
    State state = {std::vector<Influences>(kVgpr0 + 1)};
    state.registers.back() = kFromThread;
    state.distances.fill(kNoDistance);
    const auto set = [&](std::optional<int> reg, Influences influences) {
      if (reg && *reg < kVgpr0) state.registers[static_cast<size_t>(*reg)] = influences;
    };
    for (int reg = 0; reg < kSgprCount; ++reg) {
      if (const std::optional<uint32_t> offset = PreloadedArgument(descriptor, reg)) set(reg, OfWord(*offset));
    }
    set(descriptor.kernarg_pointer, kPointsToArguments);
    set(descriptor.dispatch_pointer, kPointsToPacket);
    for (const std::optional<int> reg : descriptor.workgroup_ids) set(reg, kFromWorkgroup);
    for (const int reg : {kTtmp0 + 7, kTtmp0 + 9}) set(reg, kFromWorkgroup);
    if (descriptor.kernarg_pointer) state.distances.at(static_cast<size_t>(*descriptor.kernarg_pointer)) = 0;
    return state;
  }

  static bool Join(State& into, const State& from) {
    Influences grown = (from.lds & ~into.lds) | (from.scratch & ~into.scratch);
    into.lds |= from.lds;
    into.scratch |= from.scratch;
    into.registers.resize(std::max(into.registers.size(), from.registers.size()));
    for (size_t reg = 0; reg < from.registers.size(); ++reg) {
      grown |= from.registers[reg] & ~into.registers[reg];
      into.registers[reg] |= from.registers[reg];
    }
    for (size_t reg = 0; reg < into.distances.size(); ++reg) {
      if (into.distances[reg] == from.distances[reg] || into.distances[reg] == kNoDistance) continue;
      into.distances[reg] = kNoDistance;
      grown = 1;
    }
    return grown != 0;
  }

  void Transfer(const Block& block, State& state) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program_.op(at);
      const bool moves_data = op.IsVmem() || op.IsSmem() || op.Has(Trait::kTouchesLds);
      moves_data ? Access(at, op, state) : Compute(op, state);
    }
  }

  Steering Result() && {
    const Influences steering = control_ | lds_addresses_;
    for (const Influences bit : bits_) {
      const bool is_scalar = (bit & kFromScalars) != 0;
      result_.roles.push_back(
          {.decides_control = is_scalar && ((control_ | (grid_bounds_ & row_bounds_)) & bit) != 0,
           .places_in_lds = is_scalar && (lds_addresses_ & bit) != 0,
           .bounds_grid = is_scalar && (grid_bounds_ & ~row_bounds_ & bit) != 0,
           .bounds_threads = is_scalar && (thread_bounds_ & bit) != 0,
           .leads_to_indices = !is_scalar && ((lds_addresses_ | global_addresses_) & bit << kPointerBits) != 0,
           .compared_with = is_scalar ? constants_[static_cast<size_t>(std::countr_zero(bit))] : std::set<uint32_t>(),
           .bounds_data = is_scalar && (data_bounds_ & bit) != 0,
           .pointers = (bit & kFromPointers) >> kScalarBits,
           .scalars = static_cast<ScalarSet>(bit & kFromScalars)});
    }
    result_.by_data = (steering & kFromData) != 0;
    result_.places_by_data = (lds_addresses_ & kFromData) != 0;
    result_.places_by_workgroup = (lds_addresses_ & kFromWorkgroup) != 0;
    result_.by_grid = (steering & kFromGrid) != 0;
    result_.by_workgroup = (steering & kFromWorkgroup) != 0;
    result_.uses_workgroup = ((steering | global_addresses_ | stored_) & kFromWorkgroup) != 0;
    result_.reads_shape = ((steering | global_addresses_) & kFromShape) != 0;
    return std::move(result_);
  }

 private:
  void AddWords(uint32_t offset, uint32_t bytes, Influences influences) {
    for (uint32_t byte = 0; byte < std::min(bytes, 8U); ++byte) words_[(offset + byte) & ~3U] |= influences;
  }

  Influences OfWord(uint32_t offset) const {
    const auto found = words_.find(offset & ~3U);
    return found == words_.end() ? 0 : found->second;
  }

  static Influences Of(RegisterRange range, const State& state) {
    Influences influences = 0;
    for (size_t reg = range.first; std::cmp_less(reg, range.end()) && reg < state.registers.size(); ++reg)
      influences |= state.registers[reg];
    return influences;
  }

  static void Set(RegisterRange range, Influences influences, State& state) {
    state.registers.resize(std::max(state.registers.size(), static_cast<size_t>(range.end())));
    std::fill_n(state.registers.begin() + range.first, range.count, influences);
    for (size_t reg = range.first; std::cmp_less(reg, range.end()) && reg < state.distances.size(); ++reg)
      state.distances[reg] = kNoDistance;
  }

  static std::optional<uint32_t> DistanceOf(RegisterRange range, const State& state) {
    const bool has_one = !range.empty() && range.first < kSgprCount && state.distances[range.first] != kNoDistance;
    return has_one ? std::optional(state.distances[range.first]) : std::nullopt;
  }

  static std::optional<uint32_t> DistanceAfter(const Operation& op, const State& state) {
    const std::optional<uint32_t> distance = DistanceOf(op.Find(Role::kSource0), state);
    if (op.action.function == ScalarFunction::kMove) return distance;
    if (op.action.function != ScalarFunction::kAdd || !distance || !op.constants[1]) return std::nullopt;
    return *distance + static_cast<uint32_t>(*op.constants[1]);
  }

  void NoteComparison(const Operation& op, const State& state) {
    const Influences first = Of(op.Find(Role::kSource0), state);
    const Influences second = Of(op.Find(Role::kSource1), state);
    if (((first ^ second) & kFromWorkgroup) != 0) grid_bounds_ |= (first & kFromWorkgroup) != 0 ? second : first;
    if (((first ^ second) & kFromData) != 0) data_bounds_ |= (first & kFromData) != 0 ? second : first;
    if (((first ^ second) & kFromThread) != 0) thread_bounds_ |= (first & kFromThread) != 0 ? second : first;
    if (((first ^ second) & kFromThread) != 0 && ((first | second) & kFromWorkgroup) == 0)
      row_bounds_ |= (first & kFromThread) != 0 ? second : first;
    std::optional<int64_t> constant = op.constants[0] ? op.constants[0] : op.constants[1];
    const auto moved = moved_constants_.find(op.Find(first == 0 ? Role::kSource0 : Role::kSource1).first);
    if (!constant && (first == 0 || second == 0) && moved != moved_constants_.end()) constant = moved->second;
    if (!IsComparison(op) || !constant || !std::has_single_bit(first | second) || (first | second) > kFromScalars)
      return;
    std::set<uint32_t>& constants = constants_[static_cast<size_t>(std::countr_zero(first | second))];
    if (constants.size() < kMostComparedConstants) constants.insert(static_cast<uint32_t>(*constant));
  }

  // Of one half of a dual instruction, if its formula says which sources are its own.
  static std::optional<Influences> OfHalf(const Operation& op, const Operand& result, const State& state) {
    for (const Calculation& half : op.recipe->calculations) {
      if (half.formula == 0 || half.destination >= op.operands.size() || &op.operands[half.destination] != &result)
        continue;
      Influences influences = 0;
      for (const Ingredient& source : half.sources) {
        if (source.kind == Ingredient::Kind::kOperand) influences |= Of(op.operands[source.number].registers, state);
      }
      return influences;
    }
    return std::nullopt;
  }

  void Compute(const Operation& op, State& state) {
    Influences sources = 0;
    Influences low_words = 0;
    absl::InlinedVector<std::pair<RegisterRange, Influences>, 2> halves;
    for (const Operand& operand : op.operands) {
      if (operand.written && op.Has(Trait::kDual)) {
        if (const std::optional<Influences> own = OfHalf(op, operand, state))
          halves.emplace_back(operand.registers, *own);
      }
      if (operand.written || operand.registers.first == kExec) continue;
      sources |= Of(operand.registers, state);
      low_words |= Of(Registers(operand.registers.first), state);
    }
    if (IsComparison(op) || op.action.function == ScalarFunction::kSubtract) NoteComparison(op, state);
    if ((op.Is(Special::kVectorMove) || op.action.function == ScalarFunction::kMove) && op.constants[0])
      moved_constants_[op.Find(Role::kDestination).first] = *op.constants[0];
    if (op.flops > 0 || op.Has(Trait::kTranscendental) || IsComparison(op)) sources &= ~kFromIndices;
    if (op.flow == Flow::kConditionalBranch || op.Writes(kExecPair)) control_ |= sources;
    const std::optional<uint32_t> distance = op.IsSalu() ? DistanceAfter(op, state) : std::nullopt;
    for (const Operand& operand : op.operands) {
      if (!operand.written) continue;
      Set(operand.registers, sources, state);
      // Compilers leave anything in the upper word of a source where only the lower word of the result is wanted.
      if (op.IsValu() && operand.registers.IsVector() && operand.registers.count == 2)
        Set(Registers(operand.registers.first), sources & low_words, state);
      if (distance && operand.role == Role::kDestination && operand.registers.first < kSgprCount)
        state.distances[operand.registers.first] = *distance;
    }
    for (const auto& [result, own] : halves) Set(result, own, state);
  }

  bool LoadsArguments(const Operation& op, State& state) const {
    const std::optional<uint32_t> offset = LoadedArgument(
        program_.target, op, [&](RegisterRange base) { return DistanceOf(base, state); },
        [](RegisterRange /*offset*/) { return std::optional<uint32_t>(); });
    const RegisterRange result = op.Find(Role::kDestination);
    for (uint16_t word = 0; offset && word < result.count; ++word)
      Set(Registers(result.first + word), OfWord(*offset + 4U * word), state);
    return offset.has_value();
  }

  // Compilers fetch a workgroup's size with a narrow vector load, where they have no narrow scalar one.
  static Influences LoadedThrough(Influences address, const Operation& op) {
    if ((address & kPointsToPacket) != 0) return kFromShape | kFromGrid;
    if ((address & kPointsToArguments) == 0) return kFromData | (address & kFromPointers) << kPointerBits;
    return op.access_bytes == 2 ? kFromShape : kFromShape | kFromGrid | kFromScalars | kFromPointers;
  }

  // An address that has a pointer argument in it takes what was loaded as an index.
  void NoteGlobalAccess(uint32_t at, const Operation& op, Influences address, Influences data) {
    constexpr PointerSet kOtherAddress = PointerSet{1} << (2 * kPointerBits);
    constexpr int kBaseBits = 64 - 2 * kPointerBits - 1;
    const bool is_direct = (address & kFromPointers) != 0;
    if (!op.traits.HasAny({Trait::kLoad, Trait::kStore, Trait::kAtomic}) ||
        (op.Has(Trait::kLoad) && !is_direct && (address & (kPointsToArguments | kPointsToPacket)) != 0))
      return;
    PointerSet pointers = (address & (is_direct ? kFromPointers : kFromIndices)) >> kScalarBits;
    const RegisterRange base = op.Find(op.Has(Trait::kBuffer) ? Role::kDescriptor : Role::kAddress);
    if ((address & kFromPointers) == kFromPointers && !base.empty() && !base.IsVector())
      pointers = kOtherAddress << (1 + base.first / 2 % kBaseBits);
    result_.accesses[at] = {.pointers = pointers == 0 ? kOtherAddress : pointers,
                            .scalars = static_cast<ScalarSet>(address & kFromScalars),
                            .by_data = (address & kFromData) != 0,
                            .by_thread = (address & kFromThread) != 0,
                            .by_workgroup = (address & kFromWorkgroup) != 0,
                            .sends_data = (data & kFromData) != 0};
  }

  void Access(uint32_t at, const Operation& op, State& state) {
    if (LoadsArguments(op, state)) return;
    Influences address = 0;
    Influences data = 0;
    for (const Operand& operand : op.operands) {
      if (!operand.written && IsAddressOperand(operand)) address |= Of(operand.registers, state);
      if (!operand.written && operand.role == Role::kData) data |= Of(operand.registers, state);
    }
    const bool is_generic = op.Has(Trait::kGenericFlat) && !program_.target.flat_is_global;
    const bool is_own_buffer =
        op.Has(Trait::kBuffer) && code_.descriptor->scratch_buffer && (address & kFromPointers) == 0;
    Influences loaded = 0;
    if (op.IsLds() || is_generic) {
      if (op.IsLds() || (address & kFromPointers) == 0) lds_addresses_ |= address;
      if (op.Has(Trait::kStore) && (data & kFromLds) != 0) result_.updating_stores.insert(at);
      state.lds |= data;
      loaded |= state.lds | kFromLds;
    }
    if (op.Has(Trait::kScratch) || is_own_buffer || is_generic) {
      state.scratch |= data;
      loaded |= state.scratch;
    }
    if (!op.IsLds() && !op.Has(Trait::kScratch) && !is_own_buffer) {
      global_addresses_ |= address;
      // All of LDS is one cell, so a count that comes from there seems to be data.
      if ((address & kFromIndices) != 0 && (address & kFromLds) == 0) result_.follows_indices = true;
      loaded |= LoadedThrough(address, op);
      stored_ |= data;
      NoteGlobalAccess(at, op, address, data);
    }
    if (op.Has(Trait::kLoadsToLds)) {
      lds_addresses_ |= Of(Registers(kM0), state);
      state.lds |= loaded;
    }
    Set(op.Find(Role::kDestination), loaded, state);
  }

  const Program& program_;
  const Function& code_;
  std::vector<Influences> bits_;  // By parameter.
  std::map<uint32_t, Influences> words_;
  std::map<uint16_t, int64_t> moved_constants_;  // The last into each register, on whatever path.
  Influences control_ = 0;
  Influences lds_addresses_ = 0;
  Influences global_addresses_ = 0;
  Influences stored_ = 0;
  Influences grid_bounds_ = 0;
  Influences thread_bounds_ = 0;
  Influences data_bounds_ = 0;
  Influences row_bounds_ = 0;  // Compared with a place in the workgroup, as m in t < m.
  std::array<std::set<uint32_t>, kScalarBits> constants_;
  Steering result_;
};

}  // namespace

Steering FindSteering(const Program& program, const Function& code, const KernelMetadata* metadata,
                      const std::vector<KernelParameter>& parameters) {
  SteeringProblem problem(program, code, metadata, parameters);
  Solve(code.blocks, problem);
  return std::move(problem).Result();
}

}  // namespace wavecnt::inline driver
