//! Keeps text as text in each format.

/// One line with no control characters, which neither XML nor a terminal takes as text.
pub(crate) fn line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// For the content and quoted attributes of HTML and SVG.
pub(crate) fn xml(text: &str) -> String {
    line(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// For GitHub's Markdown, within a line.
pub(crate) fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in line(text).chars() {
        if r"\`*_[]<>|&~$#".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// For LaTeX in text mode. `\codepoint` is defined in the document's preamble.
pub(crate) fn latex(text: &str) -> String {
    let escape = |c: char| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => r"\textbackslash{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '`' => r"\textasciigrave{}".into(),
        // After `\\` or a rule, `[` and `*` would start an argument; the others form ligatures.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '-' | '<' | '>' => format!("{c}{{}}"),
        '±' => r"$\pm$".into(),
        '×' => r"$\times$".into(),
        '−' => "$-$".into(),
        '↑' => r"$\uparrow$".into(),
        '↓' => r"$\downarrow$".into(),
        'χ' => r"$\chi$".into(),
        'μ' => r"$\mu$".into(),
        // The only Latin letters that pdfLaTeX's T1 fonts lack.
        'Ħ' | 'ħ' | 'ĸ' | 'Ŀ' | 'ŀ' | 'ŉ' | 'Ŧ' | 'ŧ' => code_point(c),
        ' '..='ž' | '–' | '—' | '‘' | '’' | '“' | '”' | '…' => c.into(),
        _ => code_point(c),
    };
    line(text).chars().map(escape).collect()
}

fn code_point(c: char) -> String {
    format!(r"\codepoint{{{:04X}}}", u32::from(c))
}

/// A file's name as a link's target, with no room for a scheme or for markup.
pub(crate) fn relative_url(file: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    file.bytes().map(encode).collect()
}
