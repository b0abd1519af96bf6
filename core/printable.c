/* Sources, paths and drivers' logs may hold any bytes; reports and generated C may not. */
#include "core/text.h"

/* The length of the UTF-8 character at `bytes` if XML 1.0 allows it and it is no control, else 0.
 */
static size_t printable_length(const unsigned char *bytes, size_t room)
{
    static const uint32_t least[] = {0, 0, 0xA0, 0x800, 0x10000};
    if (*bytes < 0x80) {
        return (*bytes >= ' ' && *bytes != 0x7F) || *bytes == '\n' || *bytes == '\t';
    }
    size_t length = (size_t)__builtin_clz(~((unsigned)*bytes << 24));
    if (length < 2 || length > 4 || length > room) {
        return 0;
    }
    uint32_t code = *bytes & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool excluded = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
    return code >= least[length] && code <= 0x10FFFF && !excluded ? length : 0;
}

void twin_text_add_printable(twin_text *out, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        size_t taken = printable_length((const unsigned char *)bytes + at, length - at);
        if (taken) {
            twin_text_append(out, bytes + at, taken);
        } else if (bytes[at] != '\r') {
            twin_text_add(out, "\xEF\xBF\xBD");
        }
        at += taken ? taken : 1;
    }
}

void twin_printable_format(twin_text *out, const char *format, ...)
{
    twin_text raw = {0};
    va_list args;
    va_start(args, format);
    twin_text_vformat(&raw, format, args);
    va_end(args);
    twin_text_add_printable(out, raw.data, raw.length);
    out->failed |= raw.failed;
    twin_text_release(&raw);
}

/* Octal escapes end by themselves, and `?` could start a trigraph. */
void twin_text_add_literal(twin_text *out, const char *bytes, size_t length)
{
    twin_text_add(out, "\"");
    for (size_t i = 0; i < length; i++) {
        const unsigned char c = (unsigned char)bytes[i];
        if (c < ' ' || c > '~') {
            twin_text_format(out, c == '\n' ? "\\n" : "\\%03o", c);
        } else {
            const bool is_special =
                c == '"' || c == '\\' || (c == '?' && i > 0 && bytes[i - 1] == '?');
            twin_text_format(out, "%s%c", is_special ? "\\" : "", c);
        }
    }
    twin_text_add(out, "\"");
}
