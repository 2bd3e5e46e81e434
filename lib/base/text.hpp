// Joins strings and numbers into a message.
#pragma once

#include <locale>
#include <sstream>
#include <string>

namespace sumac::detail {

template <class... Pieces>
std::string text(const Pieces&... pieces) {
    std::ostringstream stream;
    stream.imbue(std::locale::classic());
    (stream << ... << pieces);
    return stream.str();
}

}  // namespace sumac::detail
