#include "analysis/functions.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/address_paths.h"
#include "analysis/extents.h"
#include "analysis/gcc_convention.h"
#include "analysis/graph.h"
#include "kernel/wording.h"

namespace wavecnt::inline analysis {
namespace {

constexpr int kLongestChain = 8;
constexpr uint64_t kPreloadHeaderBytes = 256;

// Only the trap that aborts is fatal. The handler returns from any other, such as a debugger's.
bool IsFatalTrap(const Operation& op) {
  constexpr int kAbort = 2;
  return op.Is(Special::kTrap) && (op.immediate & 0xff) == kAbort;
}

// A repair may have put padding between the label and the line that has the annotation.
uint32_t StartOfAnnotated(const Program& program, uint32_t at) {
  while (at > 0 && program.LabelOf(at) == nullptr && program.Following(at - 1) == at &&
         program.op(at - 1).IsPadding() && !program.instructions[at - 1].is_fill)
    --at;
  return at;
}

class FunctionFinder {
 public:
  explicit FunctionFinder(Program& program)
      : program_(program), size_(static_cast<uint32_t>(program.instructions.size())) {}

  void Run() {
    CollectEntries();
    std::set<uint32_t> entries = declared_;
    entries.insert(called_.begin(), called_.end());
    for (const uint32_t entry : entries) AddFunction(entry);
    AddPreloadEntries();
    AddUndeclaredEntries();
    if (!std::ranges::is_sorted(program_.functions, {}, &Function::entry))
      std::ranges::stable_sort(program_.functions, {}, &Function::entry);
    RecogniseGccConvention(program_);
    for (Function& function : program_.functions) {
      RecogniseTailCalls(function);
      Describe(function);
    }
    FindUnreachedCode(reached_, program_);
    if (program_.sources->has_variance) SpreadVariance(program_);
  }

 private:
  void CollectEntries() {
    absl::flat_hash_map<std::string, const Descriptor*> by_name;
    for (const Descriptor& descriptor : program_.link->descriptors) by_name[descriptor.name] = &descriptor;
    for (const Label& label : program_.labels) {
      // A linked binary names each kernel twice, once in each of its symbol tables.
      if (const auto found = by_name.extract(label.name)) descriptors_[label.instruction].push_back(found.mapped());
      if (label.is_function) sizes_[label.instruction] = label.size;
    }
    for (uint32_t index = 0; index < size_; ++index) {
      const Instruction& instruction = program_.instructions[index];
      if (instruction.is_declared) declared_.insert(index);
      const bool calls = instruction.CallsFunction();
      if (calls) called_.insert(program_.TargetsOf(index).begin(), program_.TargetsOf(index).end());
    }
  }

  // Firmware that preloads a kernel's arguments skips its header, which need not lead on to the rest.
  void AddPreloadEntries() {
    for (size_t index = 0, count = program_.functions.size(); index < count; ++index) {
      const std::optional<Descriptor> descriptor = program_.functions[index].descriptor;
      if (!descriptor || descriptor->preload_dwords == 0) continue;
      const uint32_t header = program_.functions[index].entry();
      const uint32_t entry =
          program_.InstructionAt(program_.instructions[header].address + kPreloadHeaderBytes, header);
      if (entry == kNowhere || reached_[entry] != 0) continue;
      AddFunction(entry);
      program_.functions.back().name = descriptor->name;
      program_.functions.back().descriptor = descriptor;
    }
  }

  // Code that nothing reaches is dead if it lies in a declared function. Elsewhere it may be a fragment of its own.
  void AddUndeclaredEntries() {
    for (uint32_t index = 0; index < size_; ++index) {
      const Instruction& instruction = program_.instructions[index];
      if (reached_[index] != 0 || instruction.op->Is(Special::kCodeEnd) || instruction.is_fill) continue;
      const bool opens_section = index == 0 || program_.Following(index - 1) == kNowhere;
      const auto after = declared_.upper_bound(index);
      const uint32_t declared = after == declared_.begin() ? kNowhere : *std::prev(after);
      const uint64_t start = declared == kNowhere ? 0 : program_.instructions[declared].address;
      const bool follows_declared = SameSection(start, instruction.address);
      const uint64_t size = follows_declared ? sizes_[declared] : 0;
      const bool is_past_end = size > 0 && instruction.address >= start + size && !instruction.is_data;
      const Label* label = program_.LabelOf(index);
      const bool is_named = label != nullptr && !label->name.starts_with(".L") && !instruction.is_data;
      const bool is_global = label != nullptr && label->is_global;
      if (opens_section || is_global || (is_named && (!follows_declared || is_past_end)) ||
          (is_past_end && !IsFiller(instruction)))
        AddFunction(index);
    }
  }

  void AddFunction(uint32_t entry) {
    Function& function = program_.functions.emplace_back();
    program_.instructions[entry].is_target = true;
    // Functions may fall through into one another. The graph of the first covers the whole chain, so past
    // kLongestChain each graph stops at the next function.
    const bool is_fallen_into =
        entry > 0 && reached_[entry] != 0 && reached_[entry - 1] != 0 && program_.op(entry - 1).CanFallThrough();
    chain_ = is_fallen_into ? chain_ + 1 : 0;
    function.blocks = SplitByJumpTargets(program_, BuildGraph(program_, entry, chain_ < kLongestChain));
    for (const Block& block : function.blocks) {
      std::fill(reached_.begin() + block.begin, reached_.begin() + block.end, 1);
      covered_ += block.end - block.begin;
    }
    if (covered_ > 2 * kMaxInstructions) {
      throw InputError(program_.path(), program_.line(entry),
                       "functions share so much code that together they have more than 32 million instructions");
    }
    const Label* label = program_.LabelOf(entry);
    function.name = label != nullptr ? label->name : fmt::format("<{}>", PlaceName(program_, entry));
    if (const auto found = descriptors_.find(entry); found != descriptors_.end()) MakeKernels(found->second);
  }

  // Of the last function. Kernels that share their code may each be launched in another way, so each gets a copy.
  void MakeKernels(const std::vector<const Descriptor*>& descriptors) {
    std::vector<Function>& functions = program_.functions;
    for (const Descriptor* descriptor : descriptors) {
      if (functions.back().descriptor) functions.push_back(Function(functions.back()));
      functions.back().descriptor = *descriptor;
      if (descriptors.size() > 1) functions.back().name = descriptor->name;
    }
  }

  bool EndsSomewhereWith(const Function& function, Transfer transfer) const {
    return std::ranges::any_of(
        function.blocks, [&](const Block& block) { return program_.instructions[block.end - 1].transfer == transfer; });
  }

  // A jump to an unknown address is a tail call, unless the function has unreached code that could be its target.
  void RecogniseTailCalls(const Function& function) {
    const uint32_t entry = function.entry();
    if (!EndsSomewhereWith(function, Transfer::kUnknown)) return;
    const bool is_kernel =
        function.descriptor || program_.EntryAnnotation(entry).kernel || EndsSomewhereWith(function, Transfer::kEnd);
    const bool is_declared_or_called = program_.instructions[entry].is_declared || called_.contains(entry);
    if (is_kernel || !is_declared_or_called) return;
    for (uint32_t at = entry; at != kNowhere && (at == entry || !program_.instructions[at].is_declared);
         at = program_.Following(at)) {
      if (reached_[at] == 0 && !IsFiller(program_.instructions[at])) return;
    }
    for (const Block& block : function.blocks) {
      Instruction& last = program_.instructions[block.end - 1];
      if (last.transfer == Transfer::kUnknown && last.op->flow == Flow::kIndirectJump)
        last.transfer = Transfer::kTailCall;
    }
  }

  std::string_view ReasonNotFollowed(const Block& block) const {
    const Instruction& last = program_.instructions[block.end - 1];
    if (last.transfer == Transfer::kSubroutineCall && block.successors.empty()) {
      return "subroutine calls recurse, or nest too deeply to follow";
    }
    if (last.transfer != Transfer::kUnknown) return {};
    switch (last.op->flow) {
      case Flow::kUnmodelled:
        return "the fork and join stack is not followed";
      case Flow::kIndirectCall:
        return "the target of this call is not known, and it does not use the calling convention";
      case Flow::kIndirectJump:
      case Flow::kRelativeJump:
        return "the target of this jump is not known";
      default:
        return "this branch does not lead to the start of an instruction";
    }
  }

  void Describe(Function& function) const {
    const Annotation& annotation = program_.EntryAnnotation(function.entry());
    const bool acts_callable = called_.contains(function.entry()) || EndsSomewhereWith(function, Transfer::kReturn);
    function.callable = annotation.callable || (!annotation.kernel && !function.descriptor && acts_callable);
    for (const Block& block : function.blocks) {
      for (uint32_t at = block.begin; at < block.end && program_.units.Has(Unit::kUnknown); ++at) {
        const bool continues = at > block.begin && program_.op(at - 1).unit == Unit::kUnknown;
        if (program_.op(at).unit != Unit::kUnknown || continues) continue;
        function.gaps.push_back({at, "this is no instruction that can be decoded, so what it does is not known"});
      }
      if (const std::string_view reason = ReasonNotFollowed(block); !reason.empty()) {
        function.gaps.push_back({block.end - 1, std::string(reason)});
      }
    }
  }

  Program& program_;
  uint32_t size_;
  size_t covered_ = 0;
  int chain_ = 0;
  std::set<uint32_t> declared_;
  std::set<uint32_t> called_;
  std::vector<uint8_t> reached_ = std::vector<uint8_t>(size_);
  absl::flat_hash_map<uint32_t, std::vector<const Descriptor*>> descriptors_;
  absl::flat_hash_map<uint32_t, uint64_t> sizes_;
};

}  // namespace

void DeclareFunctions(Program& program) {
  std::vector<uint32_t> entries;
  for (const Label& label : program.labels) {
    if (label.is_function) entries.push_back(label.instruction);
  }
  for (uint32_t at = 0; program.annotations.size() > 1 && at < program.instructions.size(); ++at) {
    if (program.annotation(at).kernel || program.annotation(at).callable)
      entries.push_back(StartOfAnnotated(program, at));
  }
  for (const uint32_t entry : entries)
    program.instructions[entry].is_declared = program.instructions[entry].is_target = true;
  // A function may end in a call or a trap that never comes back, with only padding after it.
  for (const uint32_t entry : entries) {
    uint32_t last = entry;
    while (last > 0) {
      --last;
      if (!program.op(last).IsPadding() || program.instructions[last].is_declared) break;
    }
    if (last != entry && (program.op(last).IsCall() || IsFatalTrap(program.op(last))))
      program.instructions[entry - 1].stops = true;
  }
}

std::optional<uint64_t> EndOfPreloadHeader(const Program& program, const Function& function) {
  // Later GPUs never had firmware that could not preload.
  if (!function.descriptor || function.descriptor->preload_dwords == 0 || program.target.Has(Capability::kWave32))
    return std::nullopt;
  const Label* label = program.LabelOf(function.entry());
  if (label == nullptr || label->name != function.descriptor->name) return std::nullopt;
  return program.instructions[function.entry()].address + kPreloadHeaderBytes;
}

void BuildFunctions(Program& program) { FunctionFinder(program).Run(); }

}  // namespace wavecnt::inline analysis
