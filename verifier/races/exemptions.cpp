#include "verifier/races/exemptions.h"

#include <algorithm>
#include <array>

namespace wavecnt::inline verifier {
namespace {

constexpr std::string_view kFewerPaths = "--arg leaves fewer paths";

constexpr auto kExemptions = std::to_array<Exemption>({
    {{"same-data", kFewerPaths},
     "they are taken to store the same values on every path",
     [](const Meeting& meeting) { return meeting.data <= Likeness::kSameInSureLanes; },
     [](const Meeting& meeting) { return meeting.data == Likeness::kSame; }},
    {{"same-source"},
     "what they have loaded from one address is taken to be one value",
     [](const Meeting& meeting) { return meeting.data == Likeness::kSameSource; }},
    {{"copies"},
     "the waves are taken to hold copies of the same data",
     [](const Meeting& meeting) { return MayStoreCopies(meeting.data, meeting.is_one_instruction); }},
    {{"overlapping-loads"},
     "the waves are taken to load overlapping parts of one tile",
     [](const Meeting& meeting) {
       return meeting.are_direct_loads_with_no_barrier && meeting.data == Likeness::kNotKnown;
     }},
    {{"own-copy"},
     "the wave that reads is taken to have stored the same data itself",
     [](const Meeting& meeting) { return meeting.reader_has_stored_copy; }},
    {{"swap-loop"},
     "the compare-and-swap is taken to check what was read",
     [](const Meeting& meeting) { return meeting.is_read_and_swap; }},
    {{"poll"},
     "one is taken to poll a flag or a counter that the other sets",
     [](const Meeting& meeting) { return meeting.has_poll; }},
    {{"dropped-read", kFewerPaths},
     "what is read is taken to be dropped on every path",
     [](const Meeting& meeting) { return meeting.usage == Usage::kNone || meeting.usage == Usage::kLikelyNone; },
     [](const Meeting& meeting) { return meeting.usage == Usage::kNone; }},
    {{"selected-read"},
     "v_cndmask is taken to drop the lanes that race",
     [](const Meeting& meeting) { return meeting.usage == Usage::kSelected; }},
});

}  // namespace

const Exemption* ExemptionFor(const Meeting& meeting) {
  const auto* found = std::ranges::find_if(kExemptions, [&](const Exemption& row) { return row.applies(meeting); });
  return found == kExemptions.end() ? nullptr : found;
}

// Waves that store copies of the same data do so with one instruction. There, only a known difference rules copies out.
bool MayStoreCopies(Likeness data, bool is_one_instruction) {
  return data <= Likeness::kSameSource || (is_one_instruction && data != Likeness::kDifferent);
}

}  // namespace wavecnt::inline verifier
