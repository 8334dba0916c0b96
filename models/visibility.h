// When one wave's write to global memory is visible to another's read: which caches lie between the two, and what each
// scope, cache bit, write-back, invalidate and wait does to them.
//
//   writer:  store -> wait -> write-back, if it has an L2 of its own -> flag
//   reader:  flag  -> wait -> invalidate, unless the load misses      -> load
//
// The sources are the memory models in LLVM's AMDGPUUsage, AMD's manuals, and litmus tests on an MI355X.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/operation.h"
#include "models/rules.h"
#include "models/target.h"

namespace wavecnt::inline models {

// Those that can give a reader a stale line, from the wave outwards.
enum class ReadCache : uint8_t {
  kScalar,
  kUnit,   // A compute unit's: L1 on CDNA, and L0 on RDNA.
  kArray,  // A shader array's: GL1.
  kDie,    // Where another die's write does not drop the line by itself.
};
using Caches = EnumSet<ReadCache>;
inline constexpr size_t kCacheCount = Index(ReadCache::kDie) + 1;

// The least that two waves are sure to share.
enum class Separation : uint8_t { kWave, kUnit, kProcessor, kDie, kDevice };

// Ways to memory that keep no order with one another. A wait for one says nothing of the next.
enum class MemoryPath : uint8_t { kLoads, kStores, kScalar, kAsync };
inline constexpr size_t kMemoryPathCount = Index(MemoryPath::kAsync) + 1;

inline constexpr std::array kCompletions = {Event::kLoad,       Event::kStore,        Event::kFlatLoad,
                                            Event::kFlatStore,  Event::kScalarMemory, Event::kAsyncLoad,
                                            Event::kAsyncStore, Event::kTensor};
inline constexpr size_t kCompletionCount = kCompletions.size();

// The one of its events that ends when an access or a cache operation is done. Nothing if no counter counts it.
std::optional<Event> CompletionOf(const Operation& op);
MemoryPath PathOf(Event completion);
// Whether it writes back the stores of that path, for the whole device.
bool WritesBack(const Operation& op, MemoryPath path);

// What a kernel's descriptor and annotations say of where it runs.
struct Residence {
  bool workgroup_processor_mode = false;
  bool splits_workgroups = false;
  bool shares_die = false;
  bool is_uncached = false;
};

struct FamilyVisibility {
  Families families;
  Caches caches = {};
  // The hardware was seen to miss these, or has nothing in them, though nothing promises it.
  Caches idle = {};
  Caches missed_by_non_temporal = {};
  bool has_dies = false;             // A store of less than the device's scope stays dirty in its own die's L2.
  bool has_store_scope = false;      // If not, an atomic store is a plain one.
  bool keeps_order_in_unit = true;   // The vector accesses of a unit's waves are served in the order of their issue.
  bool needs_dlc_for_array = false;  // glc alone misses only the unit's cache.
  std::string_view unit_name = {};   // These two are for messages.
  std::string_view array_name = {};
  std::string_view writeback = {};  // The instructions and bits of the device's scope.
  std::string_view unit_invalidate = {};
  std::string_view outer_invalidate = {};
  std::string_view load_bits = {};
  std::string_view store_bits = {};
};

class Visibility {
 public:
  Visibility(const Target& target, const Residence& residence);

  Separation in_workgroup() const { return in_workgroup_; }
  Separation between_workgroups() const { return between_workgroups_; }
  // One wave's invalidate of these serves the others of its workgroup.
  Caches SharedByWorkgroup() const;
  // Whether a write-back follows its wave's stores, and a load its wave's invalidate, with no wait between them.
  bool orders_cache_control() const { return !target_.Has(Capability::kUnorderedCacheControl); }

  // Whether `earlier` must have been waited for before `later` is issued.
  bool NeedsDrain(Separation separation, const Operation& earlier, const Operation& later) const;
  // Whether LLVM counts on a barrier to put the access ahead of another wave's release, with no wait. No manual says
  // so, and no test has shown it wrong. `is_written_back` if a write-back has followed the barrier.
  bool TrustsBarrier(const Operation& access, bool is_written_back) const;
  bool NeedsWriteback(Separation separation, const Operation& write) const;
  // The caches in which the read can hit a line from before the write.
  Caches StaleCaches(Separation separation, const Operation& write, const Operation& read) const;
  // ... from before any vector store.
  Caches StaleCaches(Separation separation, const Operation& read) const;
  // Conditional if the hardware misses them all, though it does not promise to.
  Evidence EvidenceOfStale(Caches stale, const Operation& read) const;

  // Whether it is as a compiler writes an atomic access for waves so far apart.
  bool MayBeAtomic(Separation separation, const Operation& op) const;
  // Of a store or atomic that is a flag: how sure it is that it does not reach so far. Nothing if it does.
  std::optional<Evidence> FallsShort(Separation separation, const Operation& write) const;

  Caches InvalidatedBy(const Operation& op) const;

  // "L1 cache", or "L0 and GL1 caches".
  std::string NameOf(Caches caches) const;
  std::string_view WritebackFor(const Operation& write) const;
  // The outermost first, or else the inner one could be filled again from it.
  std::vector<std::string> InvalidatesOf(Caches caches) const;
  // What gives an access the device's scope. Empty if it has no such bits.
  std::string_view DeviceBitsFor(const Operation& op) const;

 private:
  Caches MissedBy(const Operation& read) const;
  bool WritesThrough(const Operation& write) const;

  Target target_;
  const FamilyVisibility& family_;
  bool is_uncached_;
  bool is_split_;
  Separation in_workgroup_;
  Separation between_workgroups_;
};

}  // namespace wavecnt::inline models
