// Parses a record's XML with libxml2.
#include "lattice_qcd/files/xml.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>

#include <libxml/parser.h>

#include "common/parse.hpp"

namespace qcd {

XmlFields::XmlFields(Input& input, const LimeRecord& record) : type_{record.type} {
    // libxml2 takes a time that is quadratic in an element's attributes. Real records have a few hundred bytes.
    constexpr std::int64_t longest = 1 << 16;
    if (record.bytes > longest) throw std::runtime_error{"the " + type_ + " record is longer than the limit of 64 KiB"};
    std::string text = input.read_some(record.offset, record.bytes);
    // To QIO and Grid it is a C string, and whatever follows a NUL is padding.
    text.resize(std::min(text.find('\0'), text.size()));
    const std::string_view xml = program::trimmed(text);
    // Entities and default attributes make a short record expand while it is parsed. No other encoding can hide the
    // word, since the parser is held to UTF-8.
    if (xml.find("<!DOCTYPE") != std::string_view::npos) {
        throw std::runtime_error{"the " + type_ + " record has a DOCTYPE"};
    }

    // XML_PARSE_NOERROR would still let some errors through to standard error.
    xmlSetStructuredErrorFunc(nullptr, [](void* /*context*/, auto* /*error*/) {});
    const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document{
        xmlReadMemory(xml.data(), static_cast<int>(xml.size()), nullptr, "UTF-8",
                      XML_PARSE_NONET | XML_PARSE_IGNORE_ENC),
        xmlFreeDoc};
    if (!document) throw std::runtime_error{"the " + type_ + " record is not well-formed XML"};

    for (xmlNode* node = xmlFirstElementChild(xmlDocGetRootElement(document.get())); node != nullptr;
         node = xmlNextElementSibling(node)) {
        const std::unique_ptr<xmlChar, xmlFreeFunc> content{xmlNodeGetContent(node), xmlFree};
        if (!content) throw std::bad_alloc{};
        values_.emplace(reinterpret_cast<const char*>(node->name),
                        program::trimmed(reinterpret_cast<const char*>(content.get())));
    }
}

std::optional<std::string> XmlFields::find(const std::string& name) const {
    if (values_.count(name) > 1) throw std::runtime_error{"the " + type_ + " record repeats <" + name + ">"};
    const auto found = values_.find(name);
    return found == values_.end() ? std::nullopt : std::optional{found->second};
}

std::string XmlFields::require(const std::string& name) const {
    if (auto value = find(name)) return *value;
    throw std::runtime_error{"the " + type_ + " record has no <" + name + ">"};
}

}  // namespace qcd
