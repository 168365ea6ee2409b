//! The structure of JSON text, for what must be done without parsing it.

/// Each byte outside strings of the value that `text` starts with: its offset, the byte, and how
/// many brackets are open after it. It ends with the bracket that closes the value.
pub(crate) fn structure(text: &str) -> impl Iterator<Item = (usize, u8, usize)> {
    let (mut in_string, mut escaped, mut depth) = (false, false, 0_usize);
    let outside = text.bytes().enumerate().filter(move |&(_, byte)| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        !in_string
    });
    outside.scan(false, move |closed, (at, byte)| {
        if *closed {
            return None;
        }
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        *closed = depth == 0;
        Some((at, byte, depth))
    })
}
