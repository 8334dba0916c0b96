#include "driver/hand_offs/shape_faults.h"

#include <fmt/core.h>

#include "driver/hand_offs/link_walks.h"

namespace wavecnt::inline driver {
namespace {

// Unrolled code has many of each, and the last of a block stands for the others.
constexpr size_t kMostWalks = 64;

// `doubt` is what must hold for it to be a fault, or empty if that is sure.
std::optional<RunFault> FaultOfPoll(const Program& program, const Visibility& visibility, uint32_t poll,
                                    const ReadUse& use, std::string_view doubt) {
  const Operation& op = program.op(poll);
  MissingLinks links = {.missing = {Link::kInvalidate},
                        .stale = visibility.StaleCaches(visibility.between_workgroups(), op),
                        .crosses_workgroups = true};
  for (const uint32_t at : use.loop) links.stale = links.stale - visibility.InvalidatedBy(program.op(at));
  if (links.stale.empty() || !use.is_endless) return std::nullopt;
  const Evidence evidence = visibility.EvidenceOfStale(links.stale, op);
  return RunFault{.rule = Rule::kStalePoll,
                  .instruction = poll,
                  .message = fmt::format("this loop can wait for ever{}; {}", doubt,
                                         DescribeStaleFlag(program, visibility, {kNowhere, poll}, links, evidence)),
                  .links = links,
                  .evidence = doubt.empty() ? evidence : Evidence::kConditional};
}

constexpr std::string_view kIfWrittenElsewhere = ", if another workgroup writes its flag";

class ShapeCheck {
 public:
  ShapeCheck(const ShapeOfKernel& subject, const std::set<uint32_t>& decided)
      : subject_(subject),
        program_(subject.program),
        shape_(subject.shape),
        decided_(decided),
        visibility_(program_.target, ResidenceOf(program_, subject.kernel)),
        walks_(program_, subject.kernel, visibility_) {}

  std::vector<RunFault> Run() && {
    PointerSet undecided = 0;
    PointerSet awaited = 0;
    for (const uint32_t signal : shape_.signals) {
      awaited |= PointersOf(signal);
      if (decided_.contains(signal)) continue;
      undecided |= PointersOf(signal);
      CheckPoll(signal);
      CheckAcquire(signal);
    }
    std::set<uint32_t> own_flags;
    std::set<uint32_t> flags_for_others;
    for (const uint32_t flag : shape_.flags) {
      if ((PointersOf(flag) & undecided) != 0) own_flags.insert(flag);
      if ((PointersOf(flag) & awaited) == 0) flags_for_others.insert(flag);
    }
    CheckRelease(own_flags, read_after_signals_);
    if (shape_.signals.empty()) CheckRelease(flags_for_others, ~PointerSet{0});
    return std::move(faults_);
  }

 private:
  PointerSet PointersOf(uint32_t at) const { return subject_.steering.accesses.at(at).pointers; }
  bool IsServedElsewhere(uint32_t signal) const { return (PointersOf(signal) & shape_.written) == 0; }

  void CheckPoll(uint32_t signal) {
    if (!subject_.reads.Polls(signal)) return;
    if (std::optional<RunFault> fault = FaultOfPoll(program_, visibility_, signal, subject_.reads.Of(signal),
                                                    IsServedElsewhere(signal) ? "" : kIfWrittenElsewhere))
      faults_.push_back(*std::move(fault));
  }

  // A flag is about something. If all the accesses through one pointer have their links, it may well be about that.
  const std::pair<const uint32_t, MissingLinks>* FirstUnlessOneIsSound(
      const std::map<uint32_t, MissingLinks>& by_access) const {
    PointerSet sound = 0;
    PointerSet broken = 0;
    for (const auto& [at, links] : by_access) (links.missing.empty() ? sound : broken) |= PointersOf(at);
    const auto first = std::ranges::find_if(by_access, [](const auto& one) { return !one.second.missing.empty(); });
    return (sound & ~broken) != 0 || first == by_access.end() ? nullptr : &*first;
  }

  void CheckAcquire(uint32_t signal) {
    std::set<uint32_t> reads;
    for (const uint32_t read : shape_.data_reads) {
      if (IsServedElsewhere(signal) ? !program_.op(read).IsSmem() : (PointersOf(read) & shape_.exchanged) != 0)
        reads.insert(read);
    }
    const std::map<uint32_t, MissingLinks> by_read = walks_.ToReads(signal, reads);
    for (const auto& [read, links] : by_read) read_after_signals_ |= PointersOf(read);
    const auto* first = FirstUnlessOneIsSound(by_read);
    if (first == nullptr) return;
    const auto& [read, links] = *first;
    if (std::ranges::count(faults_, read, &RunFault::instruction) > 0) return;
    const Evidence evidence = visibility_.EvidenceOfStale(links.stale, program_.op(read));
    Add({signal, read}, links, "this looks like a read of what another workgroup has published", evidence,
        subject_.reads.Polls(signal) ? "the flag is awaited here" : "the arrivals are counted here");
  }

  void CheckRelease(const std::set<uint32_t>& flags, PointerSet consumed) {
    if (flags.empty()) return;
    std::map<uint32_t, std::map<uint32_t, MissingLinks>> by_flag;
    for (const uint32_t write : LastWritesOfBlocks(consumed)) {
      for (const auto& [flag, links] : walks_.ToFlags(write, subject_.steering.accesses.at(write).by_thread, flags))
        by_flag[flag][write] = links;
    }
    for (const auto& [flag, by_write] : by_flag) {
      const auto* first = FirstUnlessOneIsSound(by_write);
      if (first == nullptr) continue;
      Add({first->first, flag}, first->second, "this looks like a flag that publishes data to another workgroup",
          Evidence::kEstablished, "the data is written here");
    }
  }

  std::vector<uint32_t> LastWritesOfBlocks(PointerSet consumed) const {
    std::vector<uint32_t> writes;
    for (const uint32_t write : shape_.data_writes) {
      if ((PointersOf(write) & consumed) == 0) continue;
      if (!writes.empty() && PointersOf(writes.back()) == PointersOf(write) &&
          program_.op(writes.back()).scope == program_.op(write).scope && program_.RunsStraight(writes.back(), write))
        writes.pop_back();
      if (writes.size() < kMostWalks) writes.push_back(write);
    }
    return writes;
  }

  void Add(AccessPair pair, const MissingLinks& links, std::string_view guess, Evidence evidence, const char* note) {
    faults_.push_back(
        {.rule = Rule::kGlobalRace,
         .instruction = pair.later,
         .producer = pair.earlier,
         .message = fmt::format("{}; {}", guess, DescribeLinks(program_, visibility_, pair, links, evidence)),
         .producer_note = note,
         .links = links,
         .evidence = Evidence::kConditional});
  }

  const ShapeOfKernel& subject_;
  const Program& program_;
  const HandOffShape& shape_;
  const std::set<uint32_t>& decided_;
  Visibility visibility_;
  LinkWalks walks_;
  PointerSet read_after_signals_ = 0;
  std::vector<RunFault> faults_;
};

}  // namespace

std::vector<RunFault> FindShapeFaults(const ShapeOfKernel& subject, const std::set<uint32_t>& decided) {
  return ShapeCheck(subject, decided).Run();
}

std::vector<RunFault> FindStalePollsInFragment(const Program& program, const Function& function, SignalReads& reads) {
  const Visibility visibility(program.target, ResidenceOf(program, function));
  std::vector<RunFault> faults;
  for (const uint32_t poll : FindPolls(program, function, reads)) {
    if (std::optional<RunFault> fault = FaultOfPoll(program, visibility, poll, reads.Of(poll), kIfWrittenElsewhere))
      faults.push_back(*std::move(fault));
  }
  return faults;
}

}  // namespace wavecnt::inline driver
