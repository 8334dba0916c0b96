#include "sim/paths/recorded_path.h"

#include "support/stop_request.h"

namespace wavecnt::inline sim {

RecordedPath::RecordedPath(const PathContext& context, const WaveIdentity& place)
    : context_(context),
      place_(place),
      workgroup_(context.inputs.data.recording->Of(place.workgroup, context.inputs.wanted_instructions)) {
  const RecordedWave& wave = workgroup_->waves[place.number % workgroup_->waves.size()];
  moves_ = wave.moves;
  accesses_ = wave.accesses;
}

uint32_t RecordedPath::InProgram(uint32_t recorded) const {
  const RunOnData& data = context_.inputs.data;
  return data.landing ? data.landing(recorded) : recorded;
}

// By address, which an edited copy of the program keeps.
const RecordedMove* RecordedPath::TakeMoveOf(uint32_t at) {
  const Program& recorded = context_.inputs.data.recording->program();
  if (moves_.empty() || recorded.instructions[moves_.front().at].address != context_.program.instructions[at].address)
    return nullptr;
  return &std::exchange(moves_, moves_.subspan(1)).front();
}

uint32_t RecordedPath::After(uint32_t at) {
  const Program& program = context_.program;
  if (program.op(at).flow == Flow::kNext) return program.Following(at);
  ThrowIfStopped();
  const RecordedMove* jump = TakeMoveOf(at);
  if (jump == nullptr) return kNowhere;
  const bool goes_on = jump->next == jump->at + 1;
  return goes_on ? program.Following(at) : InProgram(jump->next);
}

uint32_t RecordedPath::Next() {
  current_ = std::exchange(has_started_, true) ? After(current_) : InProgram(context_.inputs.data.recording->entry());
  if (current_ == kNowhere) return kNowhere;
  const Instruction& instruction = context_.program.instructions[current_];
  if (instruction.annotation != 0) context_.assumptions.NoteAnnotation(current_);
  if (!instruction.op->IsMemory()) return current_;
  if (moves_.empty() && !workgroup_->has_ended) return current_ = kNowhere;
  access_to_set() = {};
  if (TakeMoveOf(current_) == nullptr) return current_;
  const Access& access = std::exchange(accesses_, accesses_.subspan(1)).front();
  if (context_.accesses != nullptr)
    access_to_set() = context_.accesses->OfRecorded(current_, access, place_.space, place_.slot);
  return current_;
}

}  // namespace wavecnt::inline sim
