// Writes fingerprints, and reads two of them back from their sum.
//
// The first word is a hash of the operation's type and the results' shape. The second is the count of results and the
// accuracy. The others hold the call's name, in characters of 7 bits.
#include "runtime/ranks/fingerprint.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "base/text.hpp"

namespace sumac::detail {
namespace {

constexpr int name_word = 2;
constexpr int character_bits = 7;
constexpr int characters_in_word = MessageHeader::fingerprint_bits / character_bits;
constexpr int longest_name = (MessageHeader::fingerprint_words - name_word) * characters_in_word;
constexpr int accuracy_bits = 2;

std::uint64_t mix(std::uint64_t hash, std::uint64_t number) {
    hash = (hash ^ number) * 0x0000'0100'0000'01b3;
    return hash ^ (hash >> 32U);
}

std::string describe(const MessageHeader& header) {
    std::string name;
    for (int i = 0; i < longest_name; ++i) {
        const Word word = header.fingerprint[name_word + (i / characters_in_word)];
        const auto character = static_cast<char>((word >> (i % characters_in_word * character_bits)) & 0x7fU);
        if (character != '\0') name += character;
    }
    constexpr const char* accuracies[] = {"", ", double_precision", ", double_double", ", exact"};
    const Word results = header.fingerprint[1] >> accuracy_bits;
    return text(name, " (", results, results == 1 ? " result" : " results",
                accuracies[header.fingerprint[1] % (1U << accuracy_bits)], ")");
}

/// The fingerprint of `others` ranks, if they all have one and the rest have `own`.
std::optional<MessageHeader> solve(const MessageHeader& own, const MessageHeader& total, Word others) {
    const Word alike = total.count(MessageHeader::described) - others;
    MessageHeader other;
    for (int i = 0; i < MessageHeader::fingerprint_words; ++i)
        other.fingerprint[i] = (total.fingerprint[i] - (alike * own.fingerprint[i])) / others;
    if ((alike * own.checksum) + (others * other.hash()) != total.checksum) return std::nullopt;
    return other;
}

std::string describe_disagreement(const MessageHeader& own, const MessageHeader& total) {
    if (own.count(MessageHeader::described) == 0) return "the other ranks disagree on which call this is";
    const std::string mine = describe(own);
    const std::string opening = text("the ranks disagree: this one called ", mine, ", and ");
    for (Word others = 1; others < total.count(MessageHeader::described); ++others) {
        if (const auto other = solve(own, total, others)) {
            const std::string theirs = describe(*other);
            return text(opening, others, others == 1 ? " other called " : " others called ", theirs,
                        theirs == mine ? " with another type, operation or shape" : "");
        }
    }
    return opening + "the others made several different calls";
}

}  // namespace

std::uint64_t hash_type_name(const char* name) {
    constexpr std::string_view anonymous = "_GLOBAL__N";
    std::uint64_t hash = 0xcbf2'9ce4'8422'2325;
    for (std::string_view rest{name}; !rest.empty();) {
        // An identifier follows its length. nvcc makes that of an unnamed namespace from the name of the file.
        std::size_t length = 0;
        const std::size_t digits = std::from_chars(rest.data(), rest.data() + rest.size(), length).ptr - rest.data();
        if (digits != 0 && rest.substr(digits).starts_with(anonymous)) {
            rest.remove_prefix(std::min(digits + length, rest.size()));
        } else {
            hash = mix(hash, rest.front());
            rest.remove_prefix(1);
        }
    }
    return hash;
}

MessageHeader fingerprint_of(const ErasedOp& op) {
    MessageHeader header{.counts = MessageHeader::one(MessageHeader::described)};
    std::uint64_t hash = op.type();
    for (const std::uint64_t number : {op.record.sums, op.record.rest_bytes}) hash = mix(hash, number);
    for (const std::int64_t number : {op.records, op.row}) hash = mix(hash, number);
    header.fingerprint[0] = hash % (Word{1} << MessageHeader::fingerprint_bits);
    header.fingerprint[1] = (op.results << accuracy_bits) + (op.accuracy ? 1 + static_cast<int>(*op.accuracy) : 0);
    for (int i = 0; i < longest_name && op.call[i] != '\0'; ++i) {
        header.fingerprint[name_word + (i / characters_in_word)] |= (static_cast<Word>(op.call[i]) & 0x7fU)
                                                                    << (i % characters_in_word * character_bits);
    }
    header.checksum = header.hash();
    return header;
}

std::string describe_loss(const MessageHeader& own, const MessageHeader& total) {
    if (!total.is_one_call()) return describe_disagreement(own, total);
    const auto failed = static_cast<std::uint32_t>(total.failures);
    return text("the call failed on ", failed == 1 ? text("rank ", total.failures >> 32U) : text(failed, " ranks"),
                total.count(MessageHeader::stopped) != 0 ? ", where a GPU or a capture has failed"
                                                         : ", too early to match the transfers that others had queued");
}

}  // namespace sumac::detail
