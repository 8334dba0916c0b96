// Each delay that an edit touches is taken apart into what it says of single instructions. Those demands and the new
// ones are then packed again, two to a delay where the second is near enough.
#include "verifier/fix/delay_plan.h"

#include <algorithm>
#include <set>

namespace wavecnt::inline verifier {
namespace {

class DelayPlanner {
 public:
  DelayPlanner(const DelayDemands& demands, Patch& patch)
      : program_(patch.program()), sites_(*patch.sites), demands_(demands), wanted_(demands), patch_(patch) {}

  void Run() {
    for (const uint32_t at : NearbyDelays()) Consider(at);
    std::vector<std::pair<uint32_t, Delay>> packed;
    for (const auto& [at, ids] : wanted_) {
      if (ids.empty()) continue;
      const int skip = packed.empty() || !packed.back().second.second.empty() ? 0 : Skip(packed.back().first, at);
      if (ids.size() == 1 && skip > 0) {
        packed.back().second.second = ids.front();
        packed.back().second.skip = skip;
      } else {
        packed.emplace_back(at, Delay{ids.front(), ids.size() > 1 ? ids[1] : DelayId{}});
      }
    }
    for (const auto& [at, delay] : packed) Write(at, delay);
    for (const uint32_t unused : dissolved_) patch_.ToChange(unused).instead = "";
  }

 private:
  std::set<uint32_t> NearbyDelays() const {
    constexpr uint32_t kReach = 9;  // The three bits of a skip can say up to 7.
    std::set<uint32_t> delays;
    const auto add = [&](uint32_t edited) {
      for (uint32_t at = edited - std::min(edited, kReach); at <= edited && at + 1 < program_.instructions.size();
           ++at) {
        if (program_.op(at).Is(Special::kDelay)) delays.insert(at);
      }
    };
    for (const auto& [site, change] : patch_.changes) std::ranges::for_each(sites_.Members(site), add);
    for (const auto& [at, ids] : demands_) add(at);
    return delays;
  }

  int InsertedBefore(uint32_t at) const {
    return static_cast<int>(patch_.At(at).before.size() + patch_.At(at - 1).after.size());
  }
  bool IsEdited(uint32_t at) const { return InsertedBefore(at) > 0 || patch_.At(at).Deletes(); }

  void Consider(uint32_t at) {
    if (patch_.At(at).instead) return;
    const Delay delay = DecodeDelay(program_.op(at).immediate);
    const uint32_t first = at + 1;
    const auto end = static_cast<uint32_t>(program_.instructions.size());
    const uint32_t last = std::min(end - 1, first + (delay.second.empty() ? 0 : static_cast<uint32_t>(delay.skip)));
    const auto demand = demands_.lower_bound(first);
    const uint32_t reach = delay.second.empty() ? first + kLongestDelaySkip : last;
    bool touched = demand != demands_.end() && demand->first <= reach;
    for (uint32_t inside = first; inside <= last; ++inside) touched = touched || IsEdited(inside);
    if (!touched) return;
    const auto is_free = [&](uint32_t inside) {
      return sites_.CanResize(inside) && program_.instructions[inside].variance == Variance::kNone;
    };
    const bool can_rewrite =
        sites_.IsLiteral(at) && !sites_.IsShared(at) && sites_.CanResize(at) && !program_.annotation(at).keep;
    const bool can_move = is_free(first) && is_free(last) && !program_.instructions[first].is_target;
    if (!can_rewrite || !can_move) {
      // A new delay in its range would cancel it.
      wanted_.erase(wanted_.lower_bound(first), wanted_.upper_bound(last));
      return;
    }
    dissolved_.insert(at);
    Want(first, delay.first);
    Want(last, delay.second);
  }

  void Want(uint32_t at, DelayId id) {
    while (at != kNowhere && (program_.op(at).Is(Special::kWait) || program_.op(at).Is(Special::kNop)))
      at = program_.Following(at);
    if (at == kNowhere || id.empty() || demands_.contains(at) || !sites_.CanResize(at)) return;
    if (program_.op(at).IsValu() || program_.op(at).IsSalu()) MergeDelayId(wanted_[at], id);
  }

  // How far `to` will be from `from`, or 0 if one delay cannot serve both.
  int Skip(uint32_t from, uint32_t to) const {
    if (sites_.IsShared(from)) return 0;
    int skip = 0;
    for (uint32_t at = from + 1; at <= to && skip <= kLongestDelaySkip; ++at) {
      const Operation& op = program_.op(at);
      if (program_.instructions[at].is_target || program_.op(at - 1).flow != Flow::kNext || op.Is(Special::kSetVgprMsb))
        return 0;
      if ((op.Is(Special::kDelay) && !dissolved_.contains(at)) ||
          program_.instructions[at].variance != Variance::kNone || program_.instructions[at].is_fill)
        return 0;
      skip += InsertedBefore(at) + (op.Is(Special::kDelay) || patch_.At(at).Deletes() ? 0 : 1);
    }
    return skip <= kLongestDelaySkip ? skip : 0;
  }

  void Write(uint32_t at, const Delay& delay) {
    const std::string text = SpellDelay(delay);
    if (at > 0 && InsertedBefore(at) == 0 && dissolved_.erase(at - 1) > 0) {
      const Delay old = DecodeDelay(program_.op(at - 1).immediate);
      if (SpellDelay(old) != text) patch_.ToChange(at - 1).instead = text;
    } else if (written_.insert(sites_.Of(at)).second) {
      patch_.ToChange(at).before.push_back(text);
    }
  }

  const Program& program_;
  const Sites& sites_;
  const DelayDemands& demands_;
  DelayDemands wanted_;
  Patch& patch_;
  std::set<uint32_t> dissolved_;
  std::set<uint32_t> written_;
};

// A line in a macro gets one delay, which must do for every expansion.
DelayDemands MergeExpansions(const Sites& sites, const DelayDemands& demands) {
  DelayDemands by_site;
  for (const auto& [at, ids] : demands) {
    for (const DelayId id : ids) MergeDelayId(by_site[sites.Of(at)], id);
  }
  DelayDemands merged;
  for (const auto& [at, ids] : demands) merged[at] = by_site[sites.Of(at)];
  return merged;
}

}  // namespace

void PlanDelays(const DelayDemands& demands, Patch& patch) {
  if (!patch.program().target.Has(Capability::kDelayAlu)) return;
  const DelayDemands merged = MergeExpansions(*patch.sites, demands);
  DelayPlanner(merged, patch).Run();
}

}  // namespace wavecnt::inline verifier
