#include "sim/paths/walked_path.h"

#include <algorithm>

#include "support/stop_request.h"

namespace wavecnt::inline sim {
namespace {

constexpr size_t kDeepestCall = 64;

}  // namespace

uint32_t WalkedPath::Next() { return quiet_steps_.Follows(current_) ? ++current_ : NextWithWork(); }

[[gnu::noinline]] uint32_t WalkedPath::NextWithWork() {
  const bool goes_straight = current_ != kNowhere && program_.instructions[current_].transfer == Transfer::kNext;
  const Move move = goes_straight ? Move{program_.FallThrough(current_), current_} : MoveOn(current_);
  const uint32_t at = current_ = move.to;
  if (at == kNowhere) return kNowhere;
  policy_.Enter(at, move.from);
  const Operation& op = program_.op(at);
  if (op.flow == Flow::kIndirectCall || op.flow == Flow::kIndirectJump)
    jump_address_ = wave_.AddressIn(op.Find(Role::kSource0));
  wave_.Execute(at, access_to_set());
  return at;
}

WalkedPath::Move WalkedPath::Return() {
  if (calls_.empty()) return {};
  const uint32_t call = calls_.back();
  calls_.pop_back();
  return {program_.FallThrough(call), call};
}

WalkedPath::Move WalkedPath::MoveOn(uint32_t at) {
  ThrowIfStopped();
  if (at == kNowhere) return {wave_.context().function.entry()};
  const Instruction& instruction = program_.instructions[at];
  Assumptions& assumptions = wave_.context().assumptions;
  const Move next = {program_.FallThrough(at), at};
  switch (instruction.transfer) {
    case Transfer::kNext:
      return next;
    case Transfer::kBranch:
      return {Target(at), at};
    case Transfer::kConditional:
      return policy_.IsTaken(at) ? Move{instruction.target, at} : next;
    case Transfer::kCall:
    case Transfer::kSubroutineCall:
      if (instruction.target != kNowhere && calls_.size() < kDeepestCall) {
        calls_.push_back(at);
        return {Target(at), at};
      }
      assumptions.Note(Guess::kUnknownCall, at);
      return next;
    case Transfer::kTailCall:
      if (instruction.target != kNowhere) return {instruction.target, at};
      assumptions.Note(Guess::kUnknownCall, at);
      return Return();
    case Transfer::kReturn:
    case Transfer::kSubroutineReturn:
      return Return();
    case Transfer::kUnknown:
      assumptions.Note(Guess::kUnknownJump, at);
      return instruction.op->IsCall() ? next : Move();
    case Transfer::kEnd:
      break;
  }
  return {};
}

// Of several, the one that the wave has put in the register.
uint32_t WalkedPath::Target(uint32_t at) const {
  const std::span<const uint32_t> targets = program_.TargetsOf(at);
  if (targets.size() < 2) return program_.instructions[at].target;
  const uint32_t chosen = program_.InstructionAt(jump_address_, at);
  return std::ranges::count(targets, chosen) > 0 ? chosen : targets.front();
}

}  // namespace wavecnt::inline sim
