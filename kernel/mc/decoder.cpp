#include "kernel/mc/decoder.h"

#include <absl/container/flat_hash_map.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>

#include "kernel/mc/classifier.h"
#include "kernel/mc/machine.h"

namespace wavecnt {

struct Decoder::State {
  State(Program& owner, std::string_view features)
      : program(owner), subtarget(MakeSubtarget(owner.target, features)), classifier(owner.target) {
    if (!owner.target.AtLeast(Family::kGfx8)) return;
    disassembler.reset(tables.target->createMCDisassembler(*subtarget, context));
  }

  const LlvmTables& tables = LlvmTables::Get();
  Program& program;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  llvm::MCContext context{tables.triple, tables.syntax.get(), tables.registers.get(), subtarget.get()};
  std::unique_ptr<llvm::MCDisassembler> disassembler;
  Classifier classifier;
  absl::flat_hash_map<std::string, const Operation*> known;
};

Decoder::Decoder(Program& program, std::string_view features) : state_(std::make_unique<State>(program, features)) {}
Decoder::~Decoder() = default;

const Operation* Decoder::Decode(std::string_view bytes) {
  constexpr size_t kLongestInstruction = 20;
  State& state = *state_;
  if (state.disassembler == nullptr) return nullptr;
  bytes = bytes.substr(0, kLongestInstruction);
  for (size_t size = 4; size <= bytes.size(); size += 4) {
    const auto found = state.known.find(absl::string_view(bytes.data(), size));
    if (found != state.known.end()) return found->second;
  }
  llvm::MCInst inst;
  uint64_t size = 0;
  const auto status =
      state.disassembler->getInstruction(inst, size, llvm::arrayRefFromStringRef(bytes), 0, llvm::nulls());
  if (status != llvm::MCDisassembler::Success) return nullptr;
  Operation op = state.classifier.Classify(inst, static_cast<int>(size));
  if (op.unit == Unit::kUnknown) return nullptr;
  return state.known[std::string(bytes.substr(0, size))] = state.program.Add(std::move(op));
}

}  // namespace wavecnt
