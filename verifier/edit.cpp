#include "verifier/edit.h"

namespace wavecnt {

std::map<uint32_t, Edited> CombineEdits(const Program& program, std::span<const Edit> edits) {
  std::map<uint32_t, Edited> combined;
  for (const Edit& edit : edits) {
    const Operation& op = program.op(edit.instruction);
    Edited& edited = combined[edit.instruction];
    switch (edit.kind) {
      case Edit::Kind::kSet:
        if (!edited.waits) edited.waits = op.waits;
        edited.waits->Set(edit.counter, edit.limit);
        edited.removed = edited.waits->empty();
        break;
      case Edit::Kind::kBefore:
        edited.before.Require(edit.counter, edit.limit);
        break;
      case Edit::Kind::kAfter:
        edited.after.Require(edit.counter, edit.limit);
        break;
      case Edit::Kind::kRemove:
        edited.removed = true;
        break;
      case Edit::Kind::kDropDelay:
        if (!edited.delay) edited.delay = DecodeDelay(op.immediate);
        (edit.limit == 0 ? edited.delay->first : edited.delay->second) = {};
        edited.removed = edited.delay->first.empty() && edited.delay->second.empty();
        break;
    }
  }
  // A wait that is to go beside one that can name its counter becomes a part of it.
  for (auto& [at, edited] : combined) {
    const Operation& op = program.op(at);
    const Counters fields = CountersOfEncoding(program.target.family(), op.wait_encoding, op.wait_counter);
    for (Waits* added : {&edited.before, &edited.after}) {
      if (!added->counters().HasAny(fields)) continue;
      if (!edited.waits) edited.waits = op.waits;
      edited.waits->Require(added->Only(fields));
      *added = added->Only(added->counters() - fields);
      edited.removed = false;
    }
  }
  return combined;
}

}  // namespace wavecnt
