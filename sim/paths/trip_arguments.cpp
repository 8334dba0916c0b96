#include "sim/paths/trip_arguments.h"

#include "lanes/solver.h"

namespace wavecnt::inline sim {

bool TripArguments::IsWanted(uint32_t loop) const {
  return wave_.context().assumptions.WantsArguments(wave_.context().loops[loop].header);
}

void TripArguments::AddArgumentsOf(Word word, std::set<uint32_t>& offsets) const {
  const WaveValues& values = wave_.context().runner->values();
  const Decision uniform = {values.Is(word, Node::Kind::kOffset) ? values[word].parts[0] : word};
  if (!values.IsUniform(uniform.test)) return;
  for (const Word input : InputsOf(values, {&uniform, 1})) {
    if (values[input].source == Source::kArgument) offsets.insert(values[input].parts[0].bits);
  }
}

void TripArguments::NoteCompared(const Operation& comparison, uint32_t loop) {
  if (!IsWanted(loop)) return;
  std::set<uint32_t>& offsets = compared_[loop];
  offsets.clear();
  for (const Operand& operand : comparison.operands) {
    if (!operand.written && !operand.implicit) AddArgumentsOf(wave_.Read(operand.registers.first), offsets);
  }
}

void TripArguments::Report(uint32_t loop, Word test) {
  if (!IsWanted(loop)) return;
  const PathContext& context = wave_.context();
  std::set<uint32_t> offsets;
  AddArgumentsOf(test, offsets);
  std::vector<std::string> names;
  for (const uint32_t offset : offsets.empty() ? compared_[loop] : offsets)
    names.push_back(context.runner->dispatch().ArgumentKey(offset));
  context.assumptions.NoteArguments(context.loops[loop].header, std::move(names));
}

}  // namespace wavecnt::inline sim
