// Reads the values of header fields.
#include "lattice_qcd/files/header.hpp"

#include <cctype>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "common/parse.hpp"

namespace qcd {

std::string upper_case(std::string_view text) {
    std::string upper{text};
    for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    return upper;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 60;
    std::string start{text.substr(0, longest)};
    std::ranges::replace_if(start, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
    return text.size() > longest ? start + "..." : start;
}

void refuse_field(std::string_view name, std::string_view text, std::string_view expected) {
    std::ostringstream message;
    message << name << " is '" << excerpt(text) << "', and should be " << expected;
    throw std::runtime_error{message.str()};
}

std::int64_t parse_whole(std::string_view name, std::string_view text) {
    if (const auto value = program::parse_number<std::int64_t>(text)) return *value;
    refuse_field(name, text, "a whole number below 2^63");
}

std::uint32_t parse_hexadecimal(std::string_view name, std::string_view text) {
    const bool prefixed = text.starts_with("0x") || text.starts_with("0X");
    if (const auto value = program::parse_number<std::uint32_t>(text.substr(prefixed ? 2 : 0), 16)) return *value;
    refuse_field(name, text, "32 bits in hexadecimal");
}

Claim parse_claim(std::string_view name, std::string_view text) {
    const auto value = program::parse_number<double>(text);
    const std::string_view digits = text.substr(0, text.find_first_of("eE"));
    const auto exponent = digits == text ? 0 : program::parse_number<short>(text.substr(digits.size() + 1));
    if (!value || !std::isfinite(*value) || !exponent) refuse_field(name, text, "a decimal number");
    const std::size_t point = digits.find('.');
    const auto decimals = static_cast<double>(point == std::string_view::npos ? 0 : digits.size() - point - 1);
    return {excerpt(text), *value, std::pow(10.0, *exponent - decimals)};
}

}  // namespace qcd
