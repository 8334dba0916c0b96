// Each delay that an edit touches is taken apart into what it says of single instructions. Those demands and the new
// ones are then packed again, two to a delay where the second is near enough.
#include "verifier/fix/delay_plan.h"

#include <algorithm>
#include <set>

namespace wavecnt {
namespace {

class DelayPlanner {
 public:
  DelayPlanner(const Program& program, const Sites& sites, const DelayDemands& demands, Patch& patch)
      : program_(program), sites_(sites), demands_(demands), wanted_(demands), patch_(patch) {}

  void Run() {
    for (uint32_t at = 0; at + 1 < program_.instructions.size(); ++at) {
      if (program_.op(at).Is(Special::kDelay)) Consider(at);
    }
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
    for (const uint32_t unused : dissolved_) patch_.replacements[unused] = "";
  }

 private:
  bool IsEdited(uint32_t at) const { return patch_.InsertedAt(sites_.Of(at)) > 0 || patch_.Deletes(sites_.Of(at)); }

  void Consider(uint32_t at) {
    if (patch_.replacements.contains(at)) return;
    const Delay delay = DecodeDelay(program_.op(at).immediate);
    const uint32_t first = at + 1;
    const auto end = static_cast<uint32_t>(program_.instructions.size());
    const uint32_t last = std::min(end - 1, first + (delay.second.empty() ? 0 : static_cast<uint32_t>(delay.skip)));
    const auto demand = demands_.lower_bound(first);
    const uint32_t reach = delay.second.empty() ? first + kLongestDelaySkip : last;
    bool touched = demand != demands_.end() && demand->first <= reach;
    for (uint32_t inside = first; inside <= last; ++inside) touched = touched || IsEdited(inside);
    if (!touched) return;
    if (!sites_.CanRewrite(at) || program_.instructions[first].is_target) {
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
    if (at == kNowhere || id.empty() || demands_.contains(at) || !sites_.Obstacle(at).empty()) return;
    if (program_.op(at).IsValu() || program_.op(at).IsSalu()) MergeDelayId(wanted_[at], id);
  }

  // How far `to` will be from `from`, or 0 if one delay cannot serve both.
  int Skip(uint32_t from, uint32_t to) const {
    if (sites_.Members(sites_.Of(from)).size() > 1) return 0;
    int skip = 0;
    for (uint32_t at = from + 1; at <= to && skip <= kLongestDelaySkip; ++at) {
      const Operation& op = program_.op(at);
      if (program_.instructions[at].is_target || program_.op(at - 1).flow != Flow::kNext || op.Is(Special::kSetVgprMsb))
        return 0;
      if (op.Is(Special::kDelay) && !dissolved_.contains(at)) return 0;
      skip += patch_.InsertedAt(sites_.Of(at)) + (op.Is(Special::kDelay) || patch_.Deletes(sites_.Of(at)) ? 0 : 1);
    }
    return skip <= kLongestDelaySkip ? skip : 0;
  }

  void Write(uint32_t at, const Delay& delay) {
    const std::string text = SpellDelay(delay);
    if (at > 0 && patch_.InsertedAt(sites_.Of(at)) == 0 && dissolved_.erase(at - 1) > 0) {
      const Delay old = DecodeDelay(program_.op(at - 1).immediate);
      if (SpellDelay(old) != text) patch_.replacements[at - 1] = text;
    } else if (written_.insert(sites_.Of(at)).second) {
      patch_.insertions[sites_.Of(at)].push_back(text);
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

void PlanDelays(const Program& program, const Sites& sites, const DelayDemands& demands, Patch& patch) {
  if (!program.target.Has(Capability::kDelayAlu)) return;
  const DelayDemands merged = MergeExpansions(sites, demands);
  DelayPlanner(program, sites, merged, patch).Run();
}

}  // namespace wavecnt
