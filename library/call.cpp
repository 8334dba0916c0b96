#include "wavecnt/call.h"

#include <fmt/core.h>

#include <deque>
#include <memory>

#include "answer.h"
#include "driver/input.h"
#include "support/json_error.h"
#include "support/stop_request.h"

namespace wavecnt::inline library {
namespace {

Answer Refusal(std::string_view reason) { return {Exit::kBadInput, InputError("wavecnt", 0, reason).what()}; }

Answer AnswerOrRefuse(std::string_view request, std::span<const wavecnt_bytes> attached) {
  try {
    absl::StatusOr<Answer> answer = AsStatus("wavecnt", [&] { return AnswerTo(Request(request, attached)); });
    return answer.ok() ? *std::move(answer) : Answer{Exit::kBadInput, std::string(answer.status().message())};
  } catch (const nlohmann::json::exception& error) {
    return Refusal(fmt::format("the request is wrong: {}", JsonErrorText(error)));
  } catch (const std::exception& error) {
    return Refusal(error.what());
  }
}

}  // namespace
}  // namespace wavecnt::inline library

// NOLINTBEGIN(readability-identifier-naming): C names.

struct wavecnt_reply {
  nlohmann::json whole = nlohmann::json::object();
  std::deque<std::string> printed;  // What wavecnt_get has handed out, other than strings.
};

wavecnt_reply* wavecnt_call(const char* request, const wavecnt_bytes* attached, size_t count, const int* stop) {
  try {
    const wavecnt::StopScope scope(stop);
    wavecnt::Answer answer = wavecnt::AnswerOrRefuse(request == nullptr ? "" : request, {attached, count});
    auto reply = std::make_unique<wavecnt_reply>();
    reply->whole["status"] = static_cast<int>(answer.status);
    reply->whole["error"] = std::move(answer.error);
    reply->whole["notes"] = std::move(answer.notes);
    reply->whole["text"] = std::move(answer.text);
    reply->whole["result"] = std::move(answer.result);
    return reply.release();
  } catch (const std::exception&) {
    return nullptr;
  }
}

wavecnt_bytes wavecnt_get(wavecnt_reply* reply, const char* pointer) {
  if (reply == nullptr || pointer == nullptr) return {};
  try {
    const nlohmann::json::json_pointer path(pointer);
    if (!reply->whole.contains(path)) return {};
    const nlohmann::json& part = reply->whole.at(path);
    const std::string& bytes =
        part.is_string()
            ? part.get_ref<const std::string&>()
            : reply->printed.emplace_back(part.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    return {bytes.c_str(), bytes.size()};
  } catch (const std::exception&) {
    return {};  // It is no pointer, or there is no memory.
  }
}

void wavecnt_free(wavecnt_reply* reply) { delete reply; }

// NOLINTEND(readability-identifier-naming)
