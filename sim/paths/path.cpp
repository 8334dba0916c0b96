#include "sim/paths/path.h"

#include "sim/paths/recorded_path.h"
#include "sim/paths/walked_path.h"
#include "support/stop_request.h"

namespace wavecnt::inline sim {
namespace {

class ReplayedPath : public Path {
 public:
  ReplayedPath(const PathContext& context, const WaveIdentity& place, std::span<const uint32_t> instructions)
      : rest_(instructions) {
    if (context.runner != nullptr) wave_.emplace(context, place);
  }

  uint32_t Next() override {
    ThrowIfStopped();
    if (rest_.empty()) return kNowhere;
    const uint32_t at = std::exchange(rest_, rest_.subspan(1)).front();
    if (wave_) wave_->Execute(at, access_to_set());
    return at;
  }

 private:
  std::optional<FollowedWave> wave_;
  std::span<const uint32_t> rest_;
};

}  // namespace

std::unique_ptr<Path> StartPath(const PathContext& context, const WaveIdentity& place) {
  if (context.inputs.data.is_given()) return std::make_unique<RecordedPath>(context, place);
  return std::make_unique<WalkedPath>(context, place);
}

std::unique_ptr<Path> StartReplay(const PathContext& context, const WaveIdentity& place,
                                  std::span<const uint32_t> instructions) {
  return std::make_unique<ReplayedPath>(context, place, instructions);
}

}  // namespace wavecnt::inline sim
