#include "analysis/functions.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/graph.h"
#include "kernel/wording.h"

namespace wavecnt {
namespace {

class FunctionFinder {
 public:
  explicit FunctionFinder(Program& program)
      : program_(program), size_(static_cast<uint32_t>(program.instructions.size())) {}

  void Run() {
    MarkDeclaredEntries();
    std::set<uint32_t> entries = declared_;
    entries.insert(called_.begin(), called_.end());
    for (const uint32_t entry : entries) AddFunction(entry);
    AddPreloadEntries();
    AddUndeclaredEntries();
    std::ranges::sort(program_.functions, {}, &Function::entry);
    for (Function& function : program_.functions) {
      RecogniseTailCalls(function);
      Describe(function);
    }
  }

 private:
  void MarkDeclaredEntries() {
    absl::flat_hash_map<std::string, const Descriptor*> by_name;
    for (const Descriptor& descriptor : program_.link->descriptors) by_name[descriptor.name] = &descriptor;
    for (const Label& label : program_.labels) {
      if (const auto found = by_name.find(label.name); found != by_name.end())
        descriptors_[label.instruction] = found->second;
      if (label.is_function) declared_.insert(label.instruction);
    }
    for (uint32_t index = 0; index < size_; ++index) {
      const Instruction& instruction = program_.instructions[index];
      if (instruction.annotation != 0 && (program_.annotation(index).kernel || program_.annotation(index).callable))
        declared_.insert(index);
      const bool calls = instruction.transfer == Transfer::kCall || instruction.transfer == Transfer::kTailCall;
      if (calls) called_.insert(program_.TargetsOf(index).begin(), program_.TargetsOf(index).end());
    }
    for (const uint32_t entry : declared_) program_.instructions[entry].is_declared = true;
  }

  // Firmware that preloads a kernel's arguments skips its header, which need not lead on to the rest.
  void AddPreloadEntries() {
    constexpr uint64_t kHeaderBytes = 256;
    for (size_t index = 0, count = program_.functions.size(); index < count; ++index) {
      const std::optional<Descriptor> descriptor = program_.functions[index].descriptor;
      if (!descriptor || descriptor->preload_dwords == 0) continue;
      const uint32_t header = program_.functions[index].entry();
      const uint32_t entry = program_.InstructionAt(program_.instructions[header].address + kHeaderBytes, header);
      if (entry == kNowhere || reached_[entry] != 0) continue;
      AddFunction(entry);
      program_.functions.back().name = descriptor->name;
      program_.functions.back().descriptor = descriptor;
    }
  }

  // Code that nothing reaches is dead if it lies in a declared function. Elsewhere it may be a fragment of its own.
  void AddUndeclaredEntries() {
    for (uint32_t index = 0; index < size_; ++index) {
      if (reached_[index] != 0 || program_.op(index).Is(Special::kCodeEnd)) continue;
      const bool opens_section = index == 0 || program_.Following(index - 1) == kNowhere;
      const auto after = declared_.upper_bound(index);
      const bool in_declared =
          after != declared_.begin() &&
          SameSection(program_.instructions[*std::prev(after)].address, program_.instructions[index].address);
      const Label* label = program_.LabelOf(index);
      const bool is_named = label != nullptr && !label->name.starts_with(".L") && !program_.instructions[index].is_data;
      const bool is_global = label != nullptr && label->is_global;
      if (opens_section || is_global || (is_named && !in_declared)) AddFunction(index);
    }
  }

  void AddFunction(uint32_t entry) {
    Function& function = program_.functions.emplace_back();
    program_.instructions[entry].is_target = true;
    function.blocks = BuildGraph(program_, entry);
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
    if (const auto found = descriptors_.find(entry); found != descriptors_.end()) function.descriptor = *found->second;
  }

  bool EndsSomewhereWith(const Function& function, Transfer transfer) const {
    return std::ranges::any_of(
        function.blocks, [&](const Block& block) { return program_.instructions[block.end - 1].transfer == transfer; });
  }

  // A jump to an unknown address leaves the function if it has no code of its own that the jump could be for.
  void RecogniseTailCalls(const Function& function) {
    const uint32_t entry = function.entry();
    if (!EndsSomewhereWith(function, Transfer::kUnknown) || function.descriptor || program_.annotation(entry).kernel ||
        !(program_.instructions[entry].is_declared || called_.contains(entry)) ||
        EndsSomewhereWith(function, Transfer::kEnd)) {
      return;
    }
    for (uint32_t at = entry; at != kNowhere; at = program_.FallThrough(at)) {
      // Compilers leave padding, and a restore of the scheduling mode, after the last jump.
      const Operation& op = program_.op(at);
      if (reached_[at] == 0 && !op.IsPadding() && !op.Is(Special::kCodeEnd) && !op.Is(Special::kSetRegister)) return;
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
    const Annotation& annotation = program_.annotation(function.entry());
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
  std::set<uint32_t> declared_;
  std::set<uint32_t> called_;
  std::vector<uint8_t> reached_ = std::vector<uint8_t>(size_);
  absl::flat_hash_map<uint32_t, const Descriptor*> descriptors_;
};

}  // namespace

void BuildFunctions(Program& program) { FunctionFinder(program).Run(); }

}  // namespace wavecnt
