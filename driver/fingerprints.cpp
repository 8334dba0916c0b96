#include "driver/fingerprints.h"

#include "analysis/call_trees.h"
#include "kernel/metadata.h"
#include "support/random.h"

namespace wavecnt::inline driver {
namespace {

template <typename... Numbers>
uint64_t Mixed(uint64_t hash, Numbers... numbers) {
  ((hash = Mix(hash + static_cast<uint64_t>(numbers) + 1)), ...);
  return hash;
}

Annotation KeysForSimulator(Annotation annotation) {
  annotation.ignored = {};
  annotation.keep = annotation.kernel = annotation.callable = annotation.same_die = annotation.uncached = false;
  return annotation;
}

}  // namespace

std::vector<std::string> ChangedSettings(const FunctionFingerprint& before, const FunctionFingerprint& after) {
  std::vector<std::string> changed;
  // A binary's descriptor has its counts of registers rounded up.
  if (before.descriptor != after.descriptor && before.is_of_binary == after.is_of_binary)
    changed.emplace_back("descriptor");
  if (before.metadata != after.metadata) changed.emplace_back("metadata");
  if (before.annotations != after.annotations) changed.emplace_back("annotations");
  return changed;
}

uint64_t Fingerprinter::OfForm(Operation op) {
  op.id = op.form = 0;
  op.operands.clear();
  op.touched = {};
  if (op.HasBranchOffset()) op.immediate = 0;
  uint64_t hash = Mixed(op.opcode, op.immediate, op.recipe->control, op.recipe->offsets[0], op.recipe->offsets[1]);
  for (const Calculation& calculation : op.recipe->calculations) {
    for (const Ingredient& source : calculation.sources) hash = Mixed(hash, source.number);
  }
  return forms_.Of(op, Mixed(hash, op.constants[0].value_or(0), op.constants[1].value_or(0)));
}

uint64_t Fingerprinter::OfInstruction(const Instruction& instruction) {
  const Operation& op = *instruction.op;
  uint64_t hash = Mixed(op.opcode, instruction.transfer, instruction.variance, instruction.mode.expert_scheduling,
                        instruction.mode.multi_group_replay, instruction.is_data);
  for (const Operand& operand : op.operands)
    hash =
        Mixed(hash, operand.registers.first, operand.registers.count, operand.written, operand.indexed, operand.half);
  // The distance to other code or to data changes with what lies between.
  if (instruction.pc_relative || instruction.makes_address || op.flow == Flow::kCall) return hash;
  if (by_form_[op.form] == 0) by_form_[op.form] = OfForm(op);
  return Mixed(hash, by_form_[op.form], op.immediate, op.constants[0].value_or(0), op.constants[1].value_or(0));
}

uint64_t Fingerprinter::OfAnnotation(const Annotation& annotation) {
  if (annotation == Annotation()) return 0;
  return annotations_.Of(annotation, Mixed(annotation.trip.value_or(0), annotation.latency.value_or(0)));
}

FunctionFingerprint Fingerprinter::WithoutCallees(const Program& program, const Function& function,
                                                  const KernelMetadata* metadata) {
  FunctionFingerprint print = {.is_of_binary = program.is_binary()};
  if (std::optional<Descriptor> descriptor = function.descriptor) {
    descriptor->name.clear();
    print.descriptor =
        descriptors_.Of(*descriptor, Mixed(0, descriptor->vgprs, descriptor->sgprs, descriptor->lds_bytes));
  }
  if (metadata != nullptr) {
    KernelMetadata unnamed = *metadata;
    unnamed.name.clear();
    uint64_t hash = Mixed(0, unnamed.workgroup_size);
    for (const KernelArgument& argument : unnamed.arguments)
      hash = Mixed(hash, argument.offset, std::hash<std::string>()(argument.name));
    print.metadata = metadata_.Of(unnamed, hash);
  }
  print.whole = Mixed(targets_.Of(program.target, 0), print.descriptor, print.metadata, function.callable,
                      function.gaps.size(), function.unreached_labels.size(), program.sources->has_variance);
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      print.whole = Mixed(print.whole, OfInstruction(program.instructions[at]));
      // A binary's only annotations are on the assembler's own nops.
      const bool may_say_something = program.instructions[at].annotation != 0 && !program.is_binary();
      const uint64_t said = may_say_something ? OfAnnotation(program.annotation(at)) : 0;
      if (said == 0) continue;
      print.whole = Mixed(print.whole, said);
      print.annotations = Mixed(print.annotations, said);
      if (const uint64_t steers = OfAnnotation(KeysForSimulator(program.annotation(at))))
        print.run_annotations = Mixed(print.run_annotations, steers);
    }
    print.whole = Mixed(print.whole, block.successors.size());
    for (const Edge edge : block.successors) print.whole = Mixed(print.whole, edge.block, edge.taken);
  }
  return print;
}

std::vector<FunctionFingerprint> Fingerprinter::Of(const Program& program, const std::vector<uint32_t>& functions) {
  by_form_.assign(program.forms.size(), 0);
  absl::flat_hash_map<uint32_t, FunctionFingerprint> own;
  absl::flat_hash_map<uint32_t, uint64_t> by_entry;
  for (const uint32_t index : functions) {
    const Function& function = program.functions[index];
    own[index] = WithoutCallees(program, function, MetadataOf(program, function));
    by_entry[function.entry()] = own[index].whole;
  }
  // Which of its callees each call goes to.
  for (auto& [index, print] : own) {
    for (const Block& block : program.functions[index].blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        if (program.instructions[at].target == kNowhere) continue;
        const auto callee = by_entry.find(program.instructions[at].target);
        print.whole = Mixed(print.whole, callee == by_entry.end() ? 0 : callee->second);
      }
    }
  }
  std::vector<FunctionFingerprint> prints;
  for (const std::vector<uint32_t>& tree : CallTrees(program, functions)) {
    FunctionFingerprint& print = prints.emplace_back(own[tree.front()]);
    for (const uint32_t callee : std::span(tree).subspan(1)) {
      const FunctionFingerprint& called = own[callee];
      print.whole = Mixed(print.whole, called.whole);
      if (called.run_annotations != 0) print.run_annotations = Mixed(print.run_annotations, called.run_annotations);
    }
  }
  return prints;
}

}  // namespace wavecnt::inline driver
