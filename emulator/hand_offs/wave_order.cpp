#include "emulator/hand_offs/wave_order.h"

#include <algorithm>

#include "analysis/signal_reads.h"

namespace wavecnt::inline emulator {
namespace {

size_t QueueOf(Event completion) {
  return static_cast<size_t>(std::ranges::find(kCompletions, completion) - kCompletions.begin());
}

size_t PathOfAccess(const Operation& op) { return Index(PathOf(CompletionOf(op).value_or(Event::kLoad))); }

}  // namespace

WaveOrder::WaveOrder(const Visibility& visibility, const QueueModel& queues, size_t waves)
    : visibility_(visibility), queues_(queues), waves_(waves) {}

void WaveOrder::Start(uint64_t workgroup) {
  workgroup_ = workgroup;
  for (Wave& wave : waves_) {
    wave.own = {};
    wave.outlook = wave.told_in_lds = {};
    wave.met_at = kNowhere;
    wave.has_news = false;
    for (const Event event : std::exchange(wave.busy, {})) wave.flying[QueueOf(event)].clear();
    wave.outcomes.clear();
  }
  arrived_ = released_ = {};
}

WaveProgress WaveOrder::ProgressOf(const Wave& wave) {
  WaveProgress progress = wave.own;
  progress.done.fill(progress.issued);
  for (const Event event : wave.busy) {
    const std::deque<Flying>& flying = wave.flying[QueueOf(event)];
    uint32_t& done = progress.done[Index(PathOf(event))];
    if (!flying.empty()) done = std::min(done, flying.front().number - 1);
  }
  return progress;
}

Knowledge WaveOrder::WithOwn(size_t wave, Knowledge known, const WaveProgress& own) const {
  WorkgroupProgress progress = known.Of(workgroup_);
  progress.resize(waves_.size());
  progress[wave].Join(own);
  known.Set(workgroup_, std::move(progress));
  return known;
}

void WaveOrder::Apply(Wave& wave, const Outcome& outcome, uint32_t at) {
  for (const ReadCache cache : outcome.invalidated) wave.outlook.fresh[Index(cache)].Join(outcome.learnt);
  if (!outcome.invalidated.empty()) return;
  wave.outlook.known.Join(outcome.learnt);
  if (outcome.is_flag) wave.outlook.seen_at = wave.met_at = at;
}

void WaveOrder::Retire(Wave& wave, Event event, int younger, uint32_t at) {
  if (!queues_[event].ordered() && younger != 0) return;
  const size_t queue = QueueOf(event);
  const auto is_done = [&](uint32_t ticket) { return std::cmp_greater_equal(wave.tickets[queue] - ticket, younger); };
  std::deque<Flying>& flying = wave.flying[queue];
  for (; !flying.empty() && is_done(flying.front().ticket); flying.pop_front()) wave.has_news = true;
  bool is_busy = !flying.empty();
  std::erase_if(wave.outcomes, [&](const Outcome& outcome) {
    if (outcome.event != event) return false;
    is_busy = is_busy || !is_done(outcome.ticket);
    if (is_done(outcome.ticket)) Apply(wave, outcome, at);
    return is_done(outcome.ticket);
  });
  if (!is_busy) wave.busy.Remove(event);
}

void WaveOrder::Wait(size_t wave, const RunStep& step) {
  for (const Event event : waves_[wave].busy) {
    const int limit = step.op.waits[queues_[event].counter];
    if (limit != Waits::kNone) Retire(waves_[wave], event, limit, step.at);
  }
}

// An instruction that would overflow a counter is held until the oldest has finished.
void WaveOrder::Count(size_t wave, const RunStep& step) {
  Wave& own = waves_[wave];
  for (const Event event : own.busy) {
    if (!queues_[event].in_order_with.HasAny(step.op.events)) continue;
    ++own.tickets[QueueOf(event)];
    Retire(own, event, queues_[event].capacity, step.at);
  }
  if (step.kind == StepKind::kMemory) return;
  WriteBack(wave, step);
  if (const Caches caches = visibility_.InvalidatedBy(step.op); !caches.empty()) Invalidate(wave, step, caches);
}

void WaveOrder::Await(Wave& wave, const Operation& op, Outcome outcome, uint32_t at) {
  const std::optional<Event> event = CompletionOf(op);
  if (!event) return Apply(wave, outcome, at);
  outcome.event = *event;
  outcome.ticket = wave.tickets[QueueOf(*event)];
  wave.busy.Add(*event);
  wave.outcomes.push_back(std::move(outcome));
}

// It covers the whole die, but only those stores are sure to be there by then which its wave knows to be done.
void WaveOrder::WriteBack(size_t wave, const RunStep& step) {
  const auto writes_back = [&](size_t path) { return WritesBack(step.op, static_cast<MemoryPath>(path)); };
  if (!writes_back(Index(MemoryPath::kStores)) && !writes_back(Index(MemoryPath::kScalar))) return;
  Wave& own = waves_[wave];
  own.own.writeback_at = step.at;
  Knowledge& known = own.outlook.known;
  known = WithOwn(wave, known, ProgressOf(own));
  WorkgroupProgress issued = known.Of(workgroup_);
  WorkgroupProgress finished = issued;
  for (size_t writer = 0; writer < issued.size(); ++writer) {
    for (size_t path = 0; path < kMemoryPathCount; ++path) {
      const bool follows = writer == wave && visibility_.orders_cache_control() && path != Index(MemoryPath::kAsync);
      if (!writes_back(path)) continue;
      issued[writer].flushing[path] = finished[writer].swept[path] = issued[writer].issued;
      finished[writer].flushed[path] = follows ? issued[writer].issued : issued[writer].done[path];
    }
  }
  known.Set(workgroup_, std::move(issued));
  Outcome outcome;
  outcome.learnt.Set(workgroup_, std::move(finished));
  Await(own, step.op, std::move(outcome), step.at);
}

void WaveOrder::Invalidate(size_t wave, const RunStep& step, Caches caches) {
  Wave& own = waves_[wave];
  // Only the scalar cache can be stale for a wave's own stores.
  const Knowledge& known = own.outlook.known;
  Outcome outcome = {.learnt = caches.Has(ReadCache::kScalar) ? WithOwn(wave, known, ProgressOf(own)) : known,
                     .invalidated = caches};
  if (visibility_.orders_cache_control()) return Apply(own, outcome, step.at);
  own.outlook.invalidating = outcome.learnt;
  own.outlook.invalidated_at = step.at;
  Await(own, step.op, std::move(outcome), step.at);
}

GlobalStamp WaveOrder::Access(size_t wave, const RunStep& step, bool is_watched) {
  Wave& own = waves_[wave];
  const uint32_t number = ++own.own.issued;
  const std::optional<Event> event = CompletionOf(step.op);
  if (is_watched && event) {
    own.has_news = true;
    own.busy.Add(*event);
    own.flying[QueueOf(*event)].push_back({own.tickets[QueueOf(*event)], number});
  }
  return {workgroup_, &step, number, static_cast<uint16_t>(wave)};
}

Publication WaveOrder::Publish(const GlobalStamp& write) const {
  const Wave& own = waves_[write.wave];
  Publication publication = {own.outlook.known, ProgressOf(own)};
  publication.own.left_at = write.step->at;
  return publication;
}

Knowledge WaveOrder::Told(const GlobalStamp& write, const Publication& publication) const {
  Knowledge told = publication.known;
  WorkgroupProgress progress = told.Of(write.workgroup);
  progress.resize(waves_.size());
  progress[write.wave].Join(publication.own);
  progress[write.wave].left_at = write.step->at;
  for (WaveProgress& wave : progress) wave.published_at = write.step->at;
  told.Set(write.workgroup, std::move(progress));
  return told;
}

void WaveOrder::Learn(const GlobalStamp& read, Knowledge told) {
  Wave& own = waves_[read.wave];
  if (!told.IsSameAs(own.outlook.known))
    Await(own, read.op(), {.learnt = std::move(told), .is_flag = true}, read.step->at);
}

bool WaveOrder::Knows(size_t wave, const GlobalStamp& access) const {
  const WaveProgress* known = waves_[wave].outlook.known.Of(access.workgroup, access.wave);
  return known != nullptr && known->issued >= access.number;
}

// It takes a number too, so that a later barrier is told from an earlier one with no access between them.
const WaveOrder::Outlook& WaveOrder::Tell(size_t wave, uint32_t at) {
  Wave& own = waves_[wave];
  ++own.own.issued;
  if (std::exchange(own.has_news, false) || !own.busy.empty()) {
    WaveProgress progress = ProgressOf(own);
    progress.left_at = at;
    own.outlook.known = WithOwn(wave, own.outlook.known, progress);
  }
  return own.outlook;
}

void WaveOrder::JoinOutlook(Outlook& into, const Outlook& from) const {
  into.known.Join(from.known);
  for (const ReadCache cache : visibility_.SharedByWorkgroup()) into.fresh[Index(cache)].Join(from.fresh[Index(cache)]);
  into.invalidating.Join(from.invalidating);
  if (from.invalidated_at != kNowhere) into.invalidated_at = from.invalidated_at;
  if (from.seen_at != kNowhere) into.seen_at = from.seen_at;
}

// Each flag is passed on once, or else a wave that has seen none since would put an older one in the place of the last.
void WaveOrder::Signal(size_t wave, size_t barrier, uint32_t at) {
  waves_[wave].own.before_barrier = waves_[wave].own.issued;
  waves_[wave].own.barrier_at = at;
  Outlook told = Tell(wave, at);
  if (told.seen_at != waves_[wave].met_at) told.seen_at = kNowhere;
  JoinOutlook(arrived_[barrier], told);
}

void WaveOrder::Pass(size_t wave, size_t barrier, uint32_t at) {
  JoinOutlook(waves_[wave].outlook, released_[barrier]);
  waves_[wave].met_at = at;
}

// The hardware lets all that it has in flight finish.
void WaveOrder::End(size_t wave, uint32_t at) {
  for (const Event event : waves_[wave].busy) Retire(waves_[wave], event, 0, at);
  Signal(wave, kWorkgroupBarrier, at);
}

void WaveOrder::WriteLds(size_t wave, uint32_t at) { waves_[wave].told_in_lds = Tell(wave, at); }

void WaveOrder::SeeLdsFlag(size_t wave, size_t writer, uint32_t at) {
  JoinOutlook(waves_[wave].outlook, waves_[writer].told_in_lds);
  waves_[wave].met_at = at;
}

Separation WaveOrder::SeparationOf(const GlobalStamp& a, const GlobalStamp& b) const {
  if (a.workgroup != b.workgroup) return visibility_.between_workgroups();
  return a.wave == b.wave ? Separation::kWave : visibility_.in_workgroup();
}

Links WaveOrder::WritersLinks(const GlobalStamp& earlier, const GlobalStamp& later, const WaveProgress* known,
                              bool has_arrived) const {
  if (known == nullptr || known->issued < earlier.number) return {Link::kOrder};
  if (has_arrived) return {};
  const Separation separation = SeparationOf(earlier, later);
  const size_t path = PathOfAccess(earlier.op());
  Links links;
  links.AddIf(known->done[path] < earlier.number && visibility_.NeedsDrain(separation, earlier.op(), later.op()),
              Link::kDrain);
  if (!WritesGlobalMemory(earlier.op()) || known->flushed[path] >= earlier.number ||
      !visibility_.NeedsWriteback(separation, earlier.op()))
    return links;
  const bool is_own_writeback = known->left_at == known->published_at && known->writeback_at != kNowhere;
  if (known->flushing[path] < earlier.number) {
    links.Add(Link::kWriteback);
  } else if (known->swept[path] < earlier.number) {
    links.Add(Link::kWritebackWait);
  } else if (!links.Has(Link::kDrain)) {
    links.Add(is_own_writeback ? Link::kDrain : Link::kWriteback);
  }
  return links;
}

// An invalidate is in its place if it follows the flag, though the writer's links may be missing.
void WaveOrder::AddReadersLinks(const GlobalStamp& write, const GlobalStamp& read, bool has_arrived,
                                MissingLinks& links) const {
  const Wave& reader = waves_[read.wave];
  const auto follows = [&](const Knowledge& then) {
    const Links lacking = WritersLinks(write, read, then.Of(write.workgroup, write.wave), has_arrived);
    return !lacking.Has(Link::kOrder) && (lacking.empty() || !links.missing.empty());
  };
  for (const ReadCache cache : visibility_.StaleCaches(SeparationOf(write, read), write.op(), read.op()))
    links.stale.AddIf(!follows(reader.outlook.fresh[Index(cache)]), cache);
  if (links.stale.empty()) return;
  const bool is_on_its_way = follows(reader.outlook.invalidating) &&
                             std::ranges::any_of(waves_, [&](const Wave& wave) { return !wave.outcomes.empty(); });
  const bool serves_all = write.workgroup != read.workgroup && visibility_.SharedByWorkgroup().HasAll(links.stale);
  const uint32_t after = is_on_its_way ? reader.outlook.invalidated_at
                         : serves_all  ? reader.outlook.seen_at
                                       : reader.met_at;
  links.invalidate_after = write.IsOfSameWave(read) ? kNowhere : after;
  links.missing.Add(is_on_its_way ? Link::kInvalidateWait : Link::kInvalidate);
}

// A wait before the barrier serves the wave that raises the flag too, and so does one before its write-back.
void WaveOrder::PlaceDrain(const GlobalStamp& earlier, const GlobalStamp& later, const WaveProgress& known,
                           MissingLinks& links) const {
  const size_t path = PathOfAccess(earlier.op());
  const bool raises_flag = known.left_at == known.published_at;
  const bool is_written_back = known.flushing[path] >= earlier.number;
  links.drain_before = known.left_at;
  if (earlier.IsOfSameWave(later)) return;
  if (raises_flag && is_written_back && known.writeback_at != kNowhere && !visibility_.orders_cache_control())
    links.drain_before = known.writeback_at;
  if (raises_flag && earlier.number <= known.before_barrier) links.drain_before = known.barrier_at;
  links.is_as_compiled = !raises_flag && links.crosses_workgroups &&
                         visibility_.TrustsBarrier(earlier.op(), known.swept[path] >= earlier.number);
}

MissingLinks WaveOrder::LinksBetween(const GlobalStamp& earlier, const GlobalStamp& later, bool has_arrived) const {
  const Wave& wave = waves_[later.wave];
  const WaveProgress* known = wave.outlook.known.Of(earlier.workgroup, earlier.wave);
  WaveProgress own;
  if (earlier.IsOfSameWave(later)) {
    own = ProgressOf(wave);
    own.left_at = later.step->at;
    known = &own;
  }
  MissingLinks links = {.missing = WritersLinks(earlier, later, known, has_arrived),
                        .crosses_workgroups = earlier.workgroup != later.workgroup};
  if (links.missing.Has(Link::kOrder)) return links;
  links.writeback_before = known->published_at;
  if (links.missing.Has(Link::kDrain)) PlaceDrain(earlier, later, *known, links);
  if (WritesGlobalMemory(earlier.op()) && !later.op().Has(Trait::kStore))
    AddReadersLinks(earlier, later, has_arrived, links);
  return links;
}

}  // namespace wavecnt::inline emulator
