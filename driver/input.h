// An input's bytes, and the programs in them.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

#include "driver/options.h"
#include "kernel/bytes.h"
#include "kernel/read.h"

namespace wavecnt::inline driver {

// "-" is standard input.
absl::StatusOr<Buffer> LoadBuffer(const std::string& path);

// A binary with nothing in it to check. Its status is NotFound, since in a directory that is no fault.
struct NoGpuCode : InputError {
  using InputError::InputError;
};

// One whose GPU code is all of a kind that is not read. Its status is Unimplemented; in a directory it is unchecked.
struct UnreadGpuCode : InputError {
  using InputError::InputError;
};

// Turns what `work` throws about its input into a status.
template <typename Work>
auto AsStatus(const std::string& path, const Work& work) -> absl::StatusOr<decltype(work())> {
  try {
    return work();
  } catch (const NoGpuCode& error) {
    return absl::NotFoundError(error.what());
  } catch (const UnreadGpuCode& error) {
    return absl::UnimplementedError(error.what());
  } catch (const NoInstructions& error) {
    return absl::FailedPreconditionError(error.what());
  } catch (const InputError& error) {
    return absl::InvalidArgumentError(error.what());
  } catch (const StatementError& error) {
    return absl::InvalidArgumentError(InputError(path, 0, error.what()).what());
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(InputError(path, 0, "there is not enough memory for this input").what());
  }
}

// These throw InputError.

template <typename Value>
Value ValueOf(absl::StatusOr<Value> result) {
  if (!result.ok()) throw InputError(std::string(result.status().message()));
  return *std::move(result);
}

SourceFile Decode(const Buffer& buffer);

// The functions that the options select, of which there must be one.
std::vector<uint32_t> RequireFunctions(const Program& program, const Options& options);

// "no function matches --kernel x", or the like.
InputError NoFunction(const std::string& path, const Options& options);

using ProgramVisitor = std::function<void(Program)>;
// Is told of GPU code that cannot be read, as "holds ...".
using UnreadListener = std::function<void(std::string_view)>;

// Those with a function that the options select, of which there must be one.
void ForEachProgram(const Buffer& input, const Options& options, const ProgramVisitor& visit,
                    const UnreadListener& on_unread = {});

}  // namespace wavecnt::inline driver
