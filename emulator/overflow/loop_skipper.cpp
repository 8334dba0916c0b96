#include "emulator/overflow/loop_skipper.h"

#include <algorithm>
#include <bit>
#include <bitset>

namespace wavecnt::inline emulator {
namespace {

// In laps, and tried in turn. A pipeline takes its buffers by turns.
constexpr std::array<uint64_t, 6> kLoopPeriods = {1, 2, 1, 3, 4, 12};
constexpr uint64_t kLapsBeforeWatching = 2;
// After so many failures, a word that does not move evenly is taken for data.
constexpr size_t kFailuresBeforeGivingUpWords = 2;
// One period for the trial, and one to report in.
constexpr uint64_t kPeriodsLeftToRun = 2;

uint64_t MagnitudeOfStep(int64_t step) {
  return step < 0 ? 0 - static_cast<uint64_t>(step) : static_cast<uint64_t>(step);
}

int64_t StepBetween(uint64_t earlier, uint64_t later, bool is_wide) {
  return is_wide ? static_cast<int64_t>(later - earlier) : static_cast<int32_t>(later - earlier);
}

// How many steps leave its top bit as it is.
uint64_t StepsWithinHalf(uint64_t number, int64_t step, bool is_wide) {
  const uint64_t largest = is_wide ? INT64_MAX : INT32_MAX;
  if (step == 0) return UINT64_MAX;
  return (step > 0 ? largest - (number & largest) : number & largest) / MagnitudeOfStep(step);
}

}  // namespace

bool LoopSkipper::LoopWord::IsSteady() const {
  const auto excess = [](const ExactWord& word) { return static_cast<uint64_t>(word.value) - word.word; };
  return seen[1].word - seen[0].word == seen[2].word - seen[1].word && excess(seen[1]) == excess(seen[2]) &&
         seen[1].absorbed == seen[2].absorbed;
}

void LoopSkipper::Record(const RunStep& step) {
  if (loops_.empty()) return;
  steps_.push_back(&step);
  const RegisterFile& registers = wave_.registers;
  for (const IntegerOp& op : step.integer_ops) {
    if (op.kind != IntegerKind::kCompare && op.kind != IntegerKind::kMinimum && op.kind != IntegerKind::kMaximum)
      continue;
    Ordering& ordering =
        orderings_.emplace_back(Ordering{numbers_.size(), step.op.IsValu() ? registers.exec() : 1, op.is_wide});
    ForEachLane(ordering.lanes, [&](size_t lane) {
      for (const IntegerSource& source : std::span(op.sources).first(2)) {
        uint64_t number = source.constant;
        for (int word = 0; word < source.registers.count; ++word) {
          const int reg = source.registers.first + word;
          number |= uint64_t{reg < kVgpr0 ? registers.scalar(reg) : registers.vector(reg)[lane]} << 32 * (word & 1);
          ordering.is_guessed = ordering.is_guessed || (watch_.exact().marks(reg).from_data & LaneBit(lane)) != 0;
        }
        numbers_.push_back(op.is_wide ? number : static_cast<uint32_t>(number));
      }
    });
  }
}

bool LoopSkipper::HaveSamePath(const LogPlace& first, const LogPlace& second, size_t steps) const {
  const auto path = [&](const LogPlace& start) { return std::span(steps_).subspan(start.steps, steps); };
  return second.steps + steps <= steps_.size() && std::ranges::equal(path(first), path(second));
}

std::vector<LoopSkipper::LoopWord> LoopSkipper::FindLoopWords(const LogPlace& start) const {
  std::bitset<kRegisterSlots> written;
  std::bitset<kRegisterSlots> read_first;
  for (const RunStep* step : std::span(steps_).subspan(start.steps)) {
    for (const uint16_t reg : step->reads()) read_first[reg] = read_first[reg] || !written[reg];
    for (const uint16_t reg : step->writes()) written[reg] = true;
  }
  std::vector<LoopWord> words;
  for (size_t reg = 0; reg < written.size(); ++reg) {
    if (!written[reg] || !read_first[reg]) continue;
    // Accumulators are most of a loop's registers, and a wave's data is the same in every lap.
    const LaneSet lanes = reg < kVgpr0 ? 1 : wave_.registers.all_lanes();
    const RegisterMarks& marks = watch_.exact().marks(static_cast<int>(reg));
    ForEachLane(marks.is_bits ? lanes & ~marks.from_data : lanes,
                [&](size_t lane) { words.push_back({static_cast<int>(reg), lane}); });
  }
  return words;
}

bool LoopSkipper::IsGuessed(const LoopWord& word) const {
  return (watch_.exact().marks(word.reg).from_data & LaneBit(word.lane)) != 0;
}

// Nothing if one of them does not move evenly.
std::optional<LoopSkipper::Horizon> LoopSkipper::HorizonOfOrderings(const std::vector<LogPlace>& ends) const {
  Horizon horizon;
  for (size_t index = 0; index < ends[1].orderings - ends[0].orderings; ++index) {
    const std::array seen = {orderings_[ends[0].orderings + index], orderings_[ends[1].orderings + index],
                             orderings_[ends[2].orderings + index]};
    const Ordering& last = seen[2];
    bool is_steady = seen[0].lanes == last.lanes && seen[1].lanes == last.lanes;
    for (size_t pair = 0; is_steady && std::cmp_less(pair, std::popcount(last.lanes)); ++pair) {
      std::array<uint64_t, 2> numbers = {};
      std::array<int64_t, 2> steps = {};
      for (size_t side = 0; side < 2; ++side) {
        const auto number = [&](size_t period) { return numbers_[seen[period].first + 2 * pair + side]; };
        numbers[side] = number(2);
        steps[side] = StepBetween(number(1), number(2), last.is_wide);
        is_steady = is_steady && steps[side] == StepBetween(number(0), number(1), last.is_wide);
      }
      if (!is_steady) break;
      for (size_t side = 0; side < 2; ++side)
        horizon.periods = std::min(horizon.periods, StepsWithinHalf(numbers[side], steps[side], last.is_wide));
      const int64_t gap = StepBetween(numbers[1], numbers[0], true);
      const int64_t closing = StepBetween(static_cast<uint64_t>(steps[0]), static_cast<uint64_t>(steps[1]), true);
      if (closing == 0 || (gap != 0 && (gap > 0) != (closing > 0))) continue;
      horizon.has_end = true;
      horizon.periods = std::min(horizon.periods, gap == 0 ? 0 : (MagnitudeOfStep(gap) - 1) / MagnitudeOfStep(closing));
    }
    if (!is_steady && !last.is_guessed) return std::nullopt;
  }
  return horizon;
}

void LoopSkipper::Fail(WatchedLoop& loop) {
  loop.period = (loop.period + 1) % kLoopPeriods.size();
  loop.laps_to_wait = ++loop.failures / kLoopPeriods.size() * kLoopPeriods.back();
  loop.ends.clear();
}

void LoopSkipper::Skip(uint32_t branch, const WatchedLoop& loop, uint64_t periods) {
  ++skips_;
  trials_.push_back(std::make_unique<Trial>(Trial{branch, loop, periods, Here(), wave_.registers, watch_}));
  for (const LoopWord& word : loop.words) {
    if (!word.IsSteady() || word.step() == 0) continue;
    const uint64_t distance = static_cast<uint64_t>(word.step()) * periods;
    ExactWord moved = word.seen[2];
    moved.word += static_cast<uint32_t>(distance);
    moved.value = static_cast<int64_t>(static_cast<uint64_t>(moved.value) + distance);
    (word.reg < kVgpr0 ? wave_.registers.scalar(word.reg) : wave_.registers.vector(word.reg)[word.lane]) = moved.word;
    watch_.exact().Amend(word.reg, word.lane,
                         IsGuessed(word) && !moved.origin.exists() ? ExactWord::Plain(moved.word) : moved);
  }
}

bool LoopSkipper::TryToSkip(uint32_t branch, WatchedLoop& loop) {
  const std::vector<LogPlace>& ends = loop.ends;
  std::optional<Horizon> horizon = ends[0].spills == ends[3].spills ? HorizonOfOrderings(ends) : std::nullopt;
  const auto is_uneven = [&](const LoopWord& word) { return !word.IsSteady() && !IsGuessed(word); };
  const bool may_give_up_words = horizon && horizon->has_end && loop.failures >= kFailuresBeforeGivingUpWords;
  if (!horizon || (!may_give_up_words && std::ranges::any_of(loop.words, is_uneven))) {
    Fail(loop);
    return true;
  }
  for (const LoopWord& word : loop.words) {
    if (word.IsSteady() && !IsGuessed(word))
      horizon->periods = std::min(horizon->periods, StepsWithinHalf(word.seen[2].word, word.step(), false));
  }
  const bool waits_for_data = !horizon->has_end && ends[0].guessed_branches != ends[3].guessed_branches;
  if (waits_for_data || horizon->periods > UINT32_MAX) return false;
  if (horizon->periods <= 2 * kPeriodsLeftToRun) {
    Fail(loop);
    return true;
  }
  for (const LoopWord& word : loop.words) {
    if (is_uneven(word))
      watch_.exact().marks(word.reg).from_data |= word.reg < kVgpr0 ? UINT64_MAX : LaneBit(word.lane);
  }
  Skip(branch, loop, horizon->periods - kPeriodsLeftToRun);
  loop.laps_to_wait = UINT64_MAX;
  return true;
}

bool LoopSkipper::EndLap(uint32_t branch, uint32_t head) {
  // Each lap then meets its inner loops afresh, and so takes the same steps through them.
  std::erase_if(loops_, [&](const auto& other) { return other.first < branch && other.second.head >= head; });
  WatchedLoop& loop = loops_.try_emplace(branch, WatchedLoop{head, kLapsBeforeWatching}).first->second;
  if (loop.laps_to_wait > 0) --loop.laps_to_wait;
  if (loop.laps_to_wait > 0) return true;
  loop.ends.push_back(Here());
  loop.laps_to_wait = kLoopPeriods[loop.period];
  const size_t periods = loop.ends.size() - 1;
  if (periods == 0) return true;
  const size_t steps = loop.ends[1].steps - loop.ends[0].steps;
  if (steps_.size() - loop.ends[periods - 1].steps != steps ||
      !HaveSamePath(loop.ends[0], loop.ends[periods - 1], steps)) {
    Fail(loop);
    return true;
  }
  if (periods == 1) loop.words = FindLoopWords(loop.ends[0]);
  for (LoopWord& word : loop.words) word.seen[periods - 1] = watch_.exact().Read(word.reg, word.lane, wave_.registers);
  return periods < 3 || TryToSkip(branch, loop);
}

bool LoopSkipper::AreOrderingsAsForeseen(const Trial& trial) const {
  const std::vector<LogPlace>& ends = trial.loop.ends;
  for (size_t index = 0; index < ends[1].orderings - ends[0].orderings; ++index) {
    const Ordering& earlier = orderings_[ends[1].orderings + index];
    const Ordering& last = orderings_[ends[2].orderings + index];
    const Ordering& now = orderings_[trial.start.orderings + index];
    if (last.is_guessed) continue;
    if (now.lanes != last.lanes) return false;
    for (size_t number = 0; std::cmp_less(number, 2 * std::popcount(now.lanes)); ++number) {
      const uint64_t before = numbers_[last.first + number];
      const uint64_t foreseen = before + (before - numbers_[earlier.first + number]) * (trial.periods + 1);
      if (StepBetween(foreseen, numbers_[now.first + number], now.is_wide) != 0) return false;
    }
  }
  return true;
}

bool LoopSkipper::GoBack() {
  if (trials_.empty()) return false;
  Trial& trial = *trials_.back();
  wave_.registers = trial.registers;
  wave_.at = trial.loop.head;
  watch_ = std::move(trial.watch);
  Fail(trial.loop);
  std::erase_if(loops_, [&](const auto& other) { return other.first < trial.branch && other.second.head >= wave_.at; });
  loops_.insert_or_assign(trial.branch, std::move(trial.loop));
  trials_.pop_back();
  return true;
}

void LoopSkipper::EndTrial() {
  const Trial& trial = *trials_.back();
  const std::vector<LogPlace>& ends = trial.loop.ends;
  const bool has_same_course = wave_.at == trial.loop.head &&
                               HaveSamePath(ends[0], trial.start, ends[1].steps - ends[0].steps) &&
                               AreOrderingsAsForeseen(trial);
  std::vector<LoopWord> strays;
  for (const LoopWord& word : trial.loop.words) {
    const auto foreseen =
        static_cast<uint32_t>(word.seen[2].word + static_cast<uint64_t>(word.step()) * (trial.periods + 1));
    if (has_same_course && !IsGuessed(word) &&
        watch_.exact().Read(word.reg, word.lane, wave_.registers).word != foreseen)
      strays.push_back(word);
  }
  if (has_same_course && strays.empty()) {
    loops_.insert_or_assign(trial.branch,
                            WatchedLoop{.head = trial.loop.head,
                                        .laps_to_wait = (kPeriodsLeftToRun + 1) * kLoopPeriods[trial.loop.period],
                                        .period = trial.loop.period});
    trials_.pop_back();
    return;
  }
  GoBack();
  // Such as the index of a ring, which a mask keeps small.
  for (const LoopWord& word : strays)
    watch_.exact().marks(word.reg).from_data |= word.reg < kVgpr0 ? UINT64_MAX : LaneBit(word.lane);
}

bool LoopSkipper::Advance(const RunStep& step) {
  if (is_on_trial()) {
    const Trial& trial = *trials_.back();
    if (steps_.size() - trial.start.steps >= trial.loop.ends[1].steps - trial.loop.ends[0].steps) {
      EndTrial();
      return true;
    }
  }
  const bool goes_back = wave_.at <= step.at && (step.kind == StepKind::kBranch || step.kind == StepKind::kJump);
  return !goes_back || EndLap(step.at, wave_.at);
}

}  // namespace wavecnt::inline emulator
