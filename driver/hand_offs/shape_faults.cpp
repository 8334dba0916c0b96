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

std::set<uint32_t> SignallingOf(const HandOffShape& shape) {
  std::set<uint32_t> signalling(shape.signals.begin(), shape.signals.end());
  signalling.insert(shape.flags.begin(), shape.flags.end());
  signalling.insert(shape.looks.begin(), shape.looks.end());
  return signalling;
}

class ShapeCheck {
 public:
  ShapeCheck(const ShapeOfKernel& subject, const std::set<uint32_t>& decided)
      : subject_(subject),
        program_(subject.program),
        shape_(subject.shape),
        decided_(decided),
        visibility_(program_.target, ResidenceOf(program_, subject.kernel)),
        walks_(program_, subject.kernel, visibility_, SignallingOf(shape_)) {}

  std::vector<RunFault> Run() && {
    if (shape_.signals.empty()) CheckRelease(WalkToFlags(kEveryPointer, kEveryPointer), kEveryPointer);
    for (const uint32_t signal : shape_.signals) {
      if (decided_.contains(signal)) continue;
      CheckPoll(signal);
      // The data is what is both written before the flag and read after it.
      const Releases releases = WalkToFlags(shape_.exchanged, PointersOf(signal));
      PointerSet published = IsServedElsewhere(signal) ? kEveryPointer : 0;
      for (const auto& [flag, by_write] : releases) {
        for (const auto& [write, links] : by_write) published |= PointersOf(write);
      }
      CheckRelease(releases, CheckAcquire(signal, published));
    }
    return std::move(faults_);
  }

 private:
  using LinksByAccess = std::map<uint32_t, MissingLinks>;
  using Releases = std::map<uint32_t, LinksByAccess>;  // By flag, and then by write.
  static constexpr PointerSet kEveryPointer = ~PointerSet{0};

  PointerSet PointersOf(uint32_t at) const { return subject_.steering.accesses.at(at).pointers; }
  bool IsServedElsewhere(uint32_t signal) const { return (PointersOf(signal) & shape_.written) == 0; }

  void CheckPoll(uint32_t signal) {
    if (!subject_.reads.Polls(signal)) return;
    if (std::optional<RunFault> fault = FaultOfPoll(program_, visibility_, signal, subject_.reads.Of(signal),
                                                    IsServedElsewhere(signal) ? "" : kIfWrittenElsewhere))
      faults_.push_back(*std::move(fault));
  }

  // A flag is about something. If all the accesses through one pointer have their links, it may well be about that.
  std::optional<uint32_t> FirstUnlessOneIsSound(const LinksByAccess& by_access, PointerSet wanted) const {
    PointerSet sound = 0;
    PointerSet broken = 0;
    std::optional<uint32_t> first;
    for (const auto& [at, links] : by_access) {
      if ((PointersOf(at) & wanted) == 0) continue;
      (links.missing.empty() ? sound : broken) |= PointersOf(at);
      if (!first && !links.missing.empty()) first = at;
    }
    return (sound & ~broken) != 0 ? std::nullopt : first;
  }

  // Returns the pointers that are read after the signal.
  PointerSet CheckAcquire(uint32_t signal, PointerSet published) {
    std::set<uint32_t> reads;
    for (const uint32_t read : shape_.data_reads) {
      const bool may_be_constant = IsServedElsewhere(signal) && program_.op(read).IsSmem();
      if ((PointersOf(read) & published) != 0 && !may_be_constant) reads.insert(read);
    }
    if (reads.empty()) return 0;
    const LinksByAccess by_read = walks_.ToReads(signal, reads);
    if (const std::optional<uint32_t> read = FirstUnlessOneIsSound(by_read, kEveryPointer)) {
      const MissingLinks& links = by_read.at(*read);
      Add({signal, *read}, links, "this looks like a read of what another workgroup has published",
          visibility_.EvidenceOfStale(links.stale, program_.op(*read)),
          subject_.reads.Polls(signal) ? "the flag is awaited here" : "the arrivals are counted here");
    }
    PointerSet consumed = 0;
    for (const auto& [read, links] : by_read) consumed |= PointersOf(read);
    return consumed;
  }

  Releases WalkToFlags(PointerSet of_data, PointerSet of_flags) const {
    std::set<uint32_t> flags;
    std::ranges::copy_if(shape_.flags, std::inserter(flags, flags.end()),
                         [&](uint32_t flag) { return (PointersOf(flag) & of_flags) != 0; });
    Releases releases;
    for (const uint32_t write : flags.empty() ? std::vector<uint32_t>() : LastWritesOfBlocks(of_data)) {
      for (const auto& [flag, links] : walks_.ToFlags(write, subject_.steering.accesses.at(write).by_thread, flags))
        releases[flag][write] = links;
    }
    return releases;
  }

  void CheckRelease(const Releases& releases, PointerSet consumed) {
    for (const auto& [flag, by_write] : releases) {
      const std::optional<uint32_t> write = FirstUnlessOneIsSound(by_write, consumed);
      if (!write) continue;
      Add({*write, flag}, by_write.at(*write), "this looks like a flag that publishes data to another workgroup",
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

  void Add(HandOffPair pair, const MissingLinks& links, std::string_view guess, Evidence evidence, const char* note) {
    if (std::ranges::count(faults_, pair.later, &RunFault::instruction) > 0) return;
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
