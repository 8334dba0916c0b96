// One input, read: its instructions in address order, and its functions as graphs over them.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernel/annotation.h"
#include "kernel/descriptor.h"
#include "kernel/link_data.h"
#include "kernel/source.h"
#include "models/operation.h"
#include "models/queues.h"
#include "models/target.h"
#include "support/stable_vector.h"

namespace wavecnt::inline kernel {

inline constexpr uint32_t kNowhere = std::numeric_limits<uint32_t>::max();
inline constexpr size_t kMaxInstructions = 16'000'000;

// Where control goes after an instruction, once addresses have been worked out.
enum class Transfer : uint8_t {
  kNext,
  kBranch,
  kConditional,
  kCall,  // Under the calling convention. The callee is checked on its own, and may be in another file.
  kTailCall,
  kReturn,
  kSubroutineCall,  // With no convention: the subroutine is checked as a part of each caller.
  kSubroutineReturn,
  kEnd,
  kUnknown,
};

inline constexpr EnumSet<Transfer> kLocalTransfers = {Transfer::kNext, Transfer::kBranch, Transfer::kConditional};

struct Instruction {
  const Operation* op = nullptr;
  uint64_t address = 0;
  SourceLocation location;
  uint32_t target = kNowhere;  // The instruction that a branch or call goes to.
  uint32_t annotation = 0;
  Transfer transfer = Transfer::kNext;
  WaveMode mode;
  bool is_target : 1 = false;           // A jump leads here, or a function starts here.
  bool is_declared : 1 = false;         // A symbol, a descriptor or an annotation says that a function starts here.
  bool stops : 1 = false;               // Another function starts after it, and control does not run on into that.
  bool is_data : 1 = false;             // Written as numbers, not as a mnemonic.
  bool inside_data : 1 = false;         // ... and not at the start of its statement.
  bool is_fill : 1 = false;             // Put there by an alignment or by .org.
  bool has_symbol : 1 = false;          // An operand is an address, written with a symbol.
  bool pc_relative : 1 = false;         // ... relative to itself, so that its addend counts bytes from an s_getpc.
  bool makes_address : 1 = false;       // It works on what an s_getpc has just given.
  Variance variance = Variance::kNone;  // Between the instruction before and this one.

  // A jump or call through a register whose value has not been worked out.
  bool HasOpenTarget() const {
    const bool is_indirect = op->flow == Flow::kIndirectJump || op->flow == Flow::kIndirectCall;
    return is_indirect && target == kNowhere && transfer != Transfer::kEnd;
  }

  bool CallsFunction() const { return transfer == Transfer::kCall || transfer == Transfer::kTailCall; }

  uint64_t NextAddress() const { return address + op->size; }

  // Where a branch leads whose operand is a count of words.
  uint64_t OffsetTarget() const {
    return NextAddress() + static_cast<uint64_t>(int64_t{4} * static_cast<int16_t>(op->immediate));
  }
};

struct Label {
  std::string name;
  uint64_t address = 0;
  uint32_t instruction = kNowhere;  // The first one at or after it in its section.
  bool is_function = false;         // By .type, or by a descriptor.
  bool is_global = false;
  bool is_numbered = false;  // As `1:` is. It has no name.
  uint64_t size = 0;         // By .size.
};

struct KernelArgument {
  std::string name;
  uint32_t offset = 0;
  uint32_t size = 0;
  std::string kind = {};  // "global_buffer", "hidden_group_size_x"
  std::string type = {};  // "float*". Only those of OpenCL and Triton have one.

  bool operator==(const KernelArgument&) const = default;
};

struct KernelMetadata {
  std::string name;
  int workgroup_size = 0;  // The required one, or else the largest.
  std::optional<WorkgroupShape> required_shape;
  bool has_default_limit = false;     // Its largest size is what a compiler gives when it is told none.
  bool has_whole_workgroups = false;  // The last of a grid is as large as the others.
  std::vector<KernelArgument> arguments;
  std::optional<uint32_t> argument_bytes;  // Hand-written metadata may list fewer arguments than it has room for.
  std::optional<int> dynamic_lds_bytes;

  bool operator==(const KernelMetadata&) const = default;
};

struct Edge {
  uint32_t block = 0;
  bool taken = false;  // By a jump, not by falling through.
};

// A subroutine's instructions have a block for each of its callers.
struct Block {
  uint32_t begin = 0;
  uint32_t end = 0;
  absl::InlinedVector<Edge, 2> successors;

  bool Contains(uint32_t instruction) const { return begin <= instruction && instruction < end; }
};

// Code that cannot be analysed.
struct Gap {
  uint32_t instruction = 0;
  std::string reason;
};

struct Function {
  std::string name;
  bool callable = false;
  std::optional<Descriptor> descriptor;
  std::vector<Block> blocks;  // Those that can be reached, in reverse post-order: the entry is first.
  std::vector<Gap> gaps;
  // The instructions after its entry, up to the next function, that nothing reaches; and the runs that have a label.
  size_t unreached = 0;
  std::vector<Gap> unreached_labels = {};

  uint32_t entry() const { return blocks.front().begin; }
  bool Contains(uint32_t instruction) const {
    return std::ranges::any_of(blocks, [&](const Block& block) { return block.Contains(instruction); });
  }
  // From its lowest instruction to the end of its highest. Another function's may lie between the two.
  std::pair<uint32_t, uint32_t> Extent() const {
    return {std::ranges::min_element(blocks, {}, &Block::begin)->begin,
            std::ranges::max_element(blocks, {}, &Block::end)->end};
  }
  bool memory_ordered() const { return !descriptor || descriptor->memory_ordered; }
};

struct Program {
  Program() = default;
  Program(Program&&) noexcept = default;  // Instructions point into `operations`, so it cannot be copied.
  Program& operator=(Program&&) noexcept = default;

  // If this is an edited copy: the program whose operations and annotations it uses, which must outlive it.
  const Program* original = nullptr;
  Target target;
  std::shared_ptr<Sources> sources = std::make_shared<Sources>();  // An edited program shares these two.
  std::shared_ptr<LinkData> link = std::make_shared<LinkData>();
  StableVector<Operation> operations;
  std::vector<const Operation*> forms;  // The first operation of each.
  Traits traits;                        // Of all the operations together, as are the next two.
  EnumSet<Special> specials;
  EnumSet<Unit> units;
  std::vector<Instruction> instructions;
  std::vector<Annotation> annotations{1};  // The first says nothing.
  std::vector<Label> labels;               // In address order.
  std::vector<Function> functions;
  std::map<uint32_t, std::vector<uint32_t>> jump_tables;  // For a jump with several targets. Its `target` is the first.

  // A binary's instructions have no location, and so are on line 0.
  bool is_binary() const { return sources->format == Sources::Format::kBinary; }
  const std::string& path() const { return sources->files.front().path; }
  const Operation& op(uint32_t instruction) const { return *instructions[instruction].op; }
  // For a walk that is the first in a while to look at the operations, which lie all over memory.
  void PrefetchAhead(uint32_t instruction) const {
    constexpr size_t kDistance = 24;
    if (instruction + kDistance >= instructions.size()) return;
    const Operation& ahead = *instructions[instruction + kDistance].op;
    __builtin_prefetch(&ahead);
    __builtin_prefetch(&ahead.traits);
  }
  uint32_t line(uint32_t instruction) const { return instructions[instruction].location.line; }
  const Annotation& annotation(uint32_t instruction) const {
    return (original == nullptr ? this : original)->annotations[instructions[instruction].annotation];
  }
  // What is said of the function that starts here. It may stand after some padding, as a repair leaves it.
  const Annotation& EntryAnnotation(uint32_t entry) const;

  const Operation* Add(Operation op);

  // For a copy of one that is in, with other register numbers or another branch offset.
  const Operation* AddOfSameForm(Operation&& op);

  // For 1 to 4 bytes that do not decode.
  const Operation* Unknown(size_t size);

  // For where a function with no symbol may start. It becomes one if nothing else reaches it.
  Label UnnamedEntry(uint64_t address) const;

  // Once the instructions and descriptors are in: sorts the labels, and drops those that no instruction follows.
  void PlaceLabels();

  uint64_t AddressOf(uint32_t instruction) const { return link->ShownAddress(instructions[instruction].address); }
  bool IsInlineAssembly(uint32_t instruction) const {
    return link->origins.IsInlineAssembly(instructions[instruction].address);
  }
  std::span<const uint32_t> TargetsOf(uint32_t instruction) const;

  // The instruction that runs when control reaches `address`, which may lie in alignment padding.
  // kNowhere if that is inside an instruction or past the last of its section.
  // The search starts at the instruction `near`.
  uint32_t InstructionAt(uint64_t address, uint32_t near = 0) const;

  // The one after `instruction`, or kNowhere at the end of its section.
  uint32_t Following(uint32_t instruction) const {
    const uint32_t next = instruction + 1;
    const bool follows =
        next < instructions.size() && SameSection(instructions[next].address, instructions[instruction].address);
    return follows ? next : kNowhere;
  }

  uint32_t FallThrough(uint32_t instruction) const {
    return instructions[instruction].stops ? kNowhere : Following(instruction);
  }
  template <typename Wanted>
  bool HasOperation(const Function& function, const Wanted& wanted) const {
    return std::ranges::any_of(function.blocks, [&](const Block& block) {
      return std::ranges::any_of(std::span(instructions).subspan(block.begin, block.end - block.begin),
                                 [&](const Instruction& instruction) { return wanted(*instruction.op); });
    });
  }
  // Whether the only way to `last` is straight down from `first`.
  bool RunsStraight(uint32_t first, uint32_t last) const;

  // The last one that starts at or before it; null if there is none.
  const Function* FunctionAround(uint32_t instruction) const;
  const Function* FunctionStartingAt(uint32_t instruction) const;
  // The label that best names the instruction as a function, if it has one.
  const Label* LabelOf(uint32_t instruction) const;

  // Whether it has a label that is not just for debug information.
  bool IsLabelled(uint32_t instruction) const;
  // The one that a branch to it would use.
  const Label* JumpLabelOf(uint32_t instruction) const;

 private:
  std::array<const Operation*, 4> unknown_ = {};
};

}  // namespace wavecnt::inline kernel
