#include "models/visibility.h"

#include <algorithm>
#include <array>

namespace wavecnt::inline models {
namespace {

constexpr auto kFamilyVisibilities = [] {
  using enum ReadCache;
  using enum Family;
  return std::to_array<FamilyVisibility>({
      // One L2 for the device, which every store writes through to.
      {.families = Families::Range(kGfx6, kGfx90a),
       .caches = {kScalar, kUnit},
       .unit_name = "L1",
       .unit_invalidate = "buffer_wbinvl1",
       .load_bits = "glc"},
      // An L2 for each die. A write that reaches memory drops the other dies' copies, so a reader need not.
      {.families = {kGfx942, kGfx950},
       .caches = {kScalar, kUnit},
       .missed_by_non_temporal = {kUnit},
       .has_dies = true,
       .has_store_scope = true,
       .unit_name = "L1",
       .writeback = "buffer_wbl2 sc1",
       .unit_invalidate = "buffer_inv sc1",
       .load_bits = "sc1",
       .store_bits = "sc1"},
      {.families = {kGfx101, kGfx103},
       .caches = {kScalar, kUnit, kArray},
       .needs_dlc_for_array = true,
       .unit_name = "L0",
       .array_name = "GL1",
       .unit_invalidate = "buffer_gl0_inv",
       .outer_invalidate = "buffer_gl1_inv",
       .load_bits = "glc dlc"},
      {.families = {kGfx11},
       .caches = {kScalar, kUnit, kArray},
       .unit_name = "L0",
       .array_name = "GL1",
       .unit_invalidate = "buffer_gl0_inv",
       .outer_invalidate = "buffer_gl1_inv",
       .load_bits = "glc"},
      // The manual gives the shader engine a scope, and LLVM calls its cache a mere buffer.
      {.families = {kGfx12},
       .caches = {kScalar, kUnit, kArray},
       .idle = {kArray},
       .has_store_scope = true,
       .unit_name = "L0",
       .array_name = "GL1",
       .unit_invalidate = "global_inv scope:SCOPE_SE",
       .outer_invalidate = "global_inv scope:SCOPE_DEV",
       .load_bits = "scope:SCOPE_DEV",
       .store_bits = "scope:SCOPE_DEV"},
      // A workgroup has one vector cache, which two queues feed in any order.
      {.families = FamiliesFrom(kGfx125),
       .caches = {kScalar, kUnit, kDie},
       .has_dies = true,
       .has_store_scope = true,
       .keeps_order_in_unit = false,
       .unit_name = "WGP",
       .writeback = "global_wb scope:SCOPE_DEV",
       .unit_invalidate = "global_inv scope:SCOPE_SE",
       .outer_invalidate = "global_inv scope:SCOPE_DEV",
       .load_bits = "scope:SCOPE_DEV",
       .store_bits = "scope:SCOPE_DEV"},
  });
}();

constexpr Caches kVectorCaches = {ReadCache::kUnit, ReadCache::kArray, ReadCache::kDie};
constexpr Caches kOuterCaches = {ReadCache::kArray, ReadCache::kDie};

const FamilyVisibility& VisibilityOf(Family family) {
  return *std::ranges::find_if(kFamilyVisibilities,
                               [&](const FamilyVisibility& row) { return row.families.Has(family); });
}

bool IsOnVectorPath(const Operation& op) {
  return op.IsVmem() && !op.events.HasAny({Event::kAsyncLoad, Event::kAsyncStore, Event::kTensor});
}

}  // namespace

std::optional<Event> CompletionOf(const Operation& op) {
  for (const Event event : kCompletions) {
    if (op.events.Has(event)) return event;
  }
  return std::nullopt;
}

MemoryPath PathOf(Event completion) {
  if (completion == Event::kLoad || completion == Event::kFlatLoad) return MemoryPath::kLoads;
  if (completion == Event::kStore || completion == Event::kFlatStore) return MemoryPath::kStores;
  return completion == Event::kScalarMemory ? MemoryPath::kScalar : MemoryPath::kAsync;
}

Visibility::Visibility(const Target& target, const Residence& residence)
    : target_(target),
      family_(VisibilityOf(target.family())),
      is_uncached_(residence.is_uncached),
      is_split_(residence.splits_workgroups),
      in_workgroup_(is_split_ ? Separation::kDie
                    : residence.workgroup_processor_mode && target.Has(Capability::kWorkgroupProcessor)
                        ? Separation::kProcessor
                        : Separation::kUnit),
      between_workgroups_(family_.has_dies && !residence.shares_die ? Separation::kDevice : Separation::kDie) {}

Caches Visibility::SharedByWorkgroup() const {
  if (in_workgroup_ == Separation::kDie) return {ReadCache::kDie};
  return in_workgroup_ == Separation::kUnit ? family_.caches : family_.caches - Caches{ReadCache::kUnit};
}

bool Visibility::NeedsDrain(Separation separation, const Operation& earlier, const Operation& later) const {
  // The scalar cache serves its requests for one address in order.
  if (earlier.IsSmem() && later.IsSmem()) return separation > Separation::kWave;
  if (!IsOnVectorPath(earlier) || !IsOnVectorPath(later))
    return separation > Separation::kWave || CompletionOf(earlier) != CompletionOf(later);
  return separation > (family_.keeps_order_in_unit ? Separation::kUnit : Separation::kWave);
}

bool Visibility::TrustsBarrier(const Operation& access, bool is_written_back) const {
  return family_.keeps_order_in_unit && in_workgroup_ == Separation::kUnit && IsOnVectorPath(access) &&
         (is_written_back || !family_.has_dies);
}

// Until atomics had a scope field, each was done where the whole device sees it.
bool Visibility::WritesThrough(const Operation& write) const {
  if (write.Has(Trait::kAtomic) && !target_.Has(Capability::kScopeField)) return true;
  return write.IsSmem() ? write.scope != Scope::kNone : write.scope >= Scope::kDevice;
}

bool Visibility::NeedsWriteback(Separation separation, const Operation& write) const {
  if (is_uncached_ || WritesThrough(write)) return false;
  return separation >= (write.IsSmem() ? Separation::kDie : Separation::kDevice);
}

Caches Visibility::MissedBy(const Operation& read) const {
  if (read.Has(Trait::kAtomic) && !target_.Has(Capability::kScopeField)) return family_.caches;
  if (read.scope >= Scope::kDevice)
    return family_.needs_dlc_for_array && !read.has_dlc ? family_.caches - kOuterCaches : family_.caches;
  // The scalar unit has no sc1, and its glc is decoded as sc0.
  const bool leaves_unit =
      target_.Has(Capability::kScopeField) || (target_.Has(Capability::kScopeBits) && (read.IsSmem() || is_split_));
  const bool is_past_unit = (read.scope == Scope::kWorkgroup && leaves_unit) || read.Has(Trait::kAtomic);
  return is_past_unit ? Caches{ReadCache::kScalar, ReadCache::kUnit} : Caches();
}

Caches Visibility::StaleCaches(Separation separation, const Operation& read) const {
  if (is_uncached_) return {};
  Caches between;
  between.AddIf(read.IsSmem(), ReadCache::kScalar);
  between.AddIf(!read.IsSmem() && separation >= Separation::kProcessor, ReadCache::kUnit);
  between.AddIf(separation >= Separation::kDie, ReadCache::kArray);
  between.AddIf(separation >= Separation::kDevice, ReadCache::kDie);
  return (between & family_.caches) - MissedBy(read);
}

Caches Visibility::StaleCaches(Separation separation, const Operation& write, const Operation& read) const {
  const bool shares_scalar_cache = write.IsSmem() && read.IsSmem() && separation <= Separation::kProcessor;
  return shares_scalar_cache ? Caches() : StaleCaches(separation, read);
}

Evidence Visibility::EvidenceOfStale(Caches stale, const Operation& read) const {
  const Caches missed = family_.idle | (read.is_non_temporal ? family_.missed_by_non_temporal : Caches());
  return missed.HasAll(stale) ? Evidence::kConditional : Evidence::kEstablished;
}

bool Visibility::MayBeAtomic(Separation separation, const Operation& op) const {
  if (op.Has(Trait::kAtomic) || is_uncached_) return true;
  if (op.Has(Trait::kStore))
    return !family_.has_store_scope || (op.scope != Scope::kNone && !NeedsWriteback(separation, op));
  const Caches stale = StaleCaches(separation, op);
  const bool has_bits = op.scope != Scope::kNone || (op.is_non_temporal && !family_.missed_by_non_temporal.empty());
  return has_bits && (stale.empty() || EvidenceOfStale(stale, op) == Evidence::kConditional);
}

std::optional<Evidence> Visibility::FallsShort(Separation separation, const Operation& write) const {
  if (NeedsWriteback(separation, write)) return Evidence::kEstablished;
  const bool is_unpromised = !is_uncached_ && !family_.has_dies && family_.has_store_scope &&
                             separation >= Separation::kDie && write.scope < Scope::kDevice;
  return is_unpromised ? std::optional(Evidence::kConditional) : std::nullopt;
}

Caches Visibility::InvalidatedBy(const Operation& op) const {
  if (op.Is(Special::kScalarInvalidate)) return {ReadCache::kScalar};
  if (op.Is(Special::kArrayInvalidate)) return {ReadCache::kArray};
  if (!op.Has(Trait::kInvalidate) || op.Has(Trait::kNamesL2)) return {};
  const bool has_scope = target_.StatesScopes();
  if (has_scope && op.scope >= Scope::kDevice) return family_.caches & kVectorCaches;
  const bool leaves_unit = op.scope == Scope::kWorkgroup && (is_split_ || target_.Has(Capability::kScopeField));
  return !has_scope || leaves_unit ? Caches{ReadCache::kUnit} : Caches();
}

bool WritesBack(const Operation& op, MemoryPath path) {
  if (path == MemoryPath::kScalar) return op.Is(Special::kScalarWriteback);
  return op.Has(Trait::kWriteback) && op.scope >= Scope::kDevice;
}

std::string Visibility::NameOf(Caches caches) const {
  const std::array<std::string_view, kCacheCount> names = {"scalar", family_.unit_name, family_.array_name, "L2"};
  std::string joined;
  int count = 0;
  for (const ReadCache cache : caches) joined.append(count++ == 0 ? "" : " and ").append(names[Index(cache)]);
  return joined + (count == 1 ? " cache" : " caches");
}

std::string_view Visibility::WritebackFor(const Operation& write) const {
  return write.IsSmem() ? "s_dcache_wb" : family_.writeback;
}

std::vector<std::string> Visibility::InvalidatesOf(Caches caches) const {
  std::vector<std::string> lines;
  const bool is_outer = caches.HasAny(kOuterCaches);
  if (is_outer) lines.emplace_back(family_.outer_invalidate);
  if (caches.Has(ReadCache::kUnit) && !(is_outer && target_.Has(Capability::kScopeField)))
    lines.emplace_back(family_.unit_invalidate);
  if (caches.Has(ReadCache::kScalar)) lines.emplace_back("s_dcache_inv");
  return lines;
}

std::string_view Visibility::DeviceBitsFor(const Operation& op) const {
  if (op.IsSmem() && target_.Has(Capability::kScopeBits)) return "glc";
  if (op.Has(Trait::kAtomic) && !target_.Has(Capability::kScopeField)) return "";
  return op.Has(Trait::kLoad) ? family_.load_bits : family_.store_bits;
}

}  // namespace wavecnt::inline models
