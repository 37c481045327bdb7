//! Decodes bytes into text.

use std::borrow::Cow;

/// Reads UTF-8, or the encoding that a byte-order mark names. A malformed sequence becomes U+FFFD.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
