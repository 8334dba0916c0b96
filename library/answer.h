// Runs a request's job, and puts what it gives into JSON.
#pragma once

#include <string>
#include <vector>

#include "driver/outcome.h"
#include "request.h"

namespace wavecnt::inline library {

// Its strings may hold any bytes.
struct Answer {
  Exit status = Exit::kClean;
  std::string error = {};
  std::vector<std::string> notes = {};
  std::string text = {};  // The report, or assembly.
  nlohmann::json result = nlohmann::json::object();
};

// Throws as a Request does.
Answer AnswerTo(const Request& request);

}  // namespace wavecnt::inline library
