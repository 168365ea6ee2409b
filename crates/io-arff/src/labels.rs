//! The two ways to say which attributes are labels: MEKA's `-C` and Mulan's XML file.

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::{Error, Header};

impl Header {
    /// The label attributes by MEKA's convention: `-C n` in the relation name means the first `n`,
    /// and `-C -n` the last `n`. `None` if the name has no such option.
    ///
    /// # Errors
    /// [`Error::LabelCount`] if `n` is 0 or more than there are attributes.
    pub fn meka_labels(&self) -> Result<Option<Range<usize>>, Error> {
        let words: Vec<&str> =
            self.relation.split([' ', '\t', ':']).filter(|w| !w.is_empty()).collect();
        let count =
            words.windows(2).filter(|pair| pair[0].eq_ignore_ascii_case("-C")).find_map(|pair| {
                // Weka's filters append their own names directly: `-C 6-weka.filters...`.
                let digits = pair[1].split("-weka").next()?;
                digits.parse::<isize>().ok()
            });
        let Some(count) = count else { return Ok(None) };
        let (labels, attributes) = (count.unsigned_abs(), self.attributes.len());
        if labels == 0 || labels > attributes {
            return Err(Error::LabelCount { count, attributes });
        }
        Ok(Some(if count > 0 { 0..labels } else { attributes - labels..attributes }))
    }
}

/// The label names in the text of a Mulan XML file, nested ones included, in document order.
///
/// # Errors
/// [`Error::Xml`] or [`Error::NotMulan`].
pub fn read_mulan_xml(xml: &str) -> Result<Vec<String>, Error> {
    let document =
        roxmltree::Document::parse(xml).map_err(|error| Error::Xml(error.to_string()))?;
    if !document.root_element().has_tag_name("labels") {
        return Err(Error::NotMulan);
    }
    let name = |label: roxmltree::Node<'_, '_>| {
        label.attribute("name").map(str::to_owned).ok_or_else(|| {
            let line = document.text_pos_at(label.range().start).row;
            Error::Xml(format!("the <label> on line {line} has no name"))
        })
    };
    document.descendants().filter(|node| node.has_tag_name("label")).map(name).collect()
}

/// Writes a Mulan XML file that lists `labels`.
///
/// # Errors
/// Those of `output`.
pub fn write_mulan_xml(mut output: impl Write, labels: &[impl AsRef<str>]) -> io::Result<()> {
    writeln!(output, r#"<?xml version="1.0" encoding="utf-8"?>"#)?;
    writeln!(output, r#"<labels xmlns="http://mulan.sourceforge.net/labels">"#)?;
    for label in labels {
        write!(output, r#"  <label name=""#)?;
        for character in label.as_ref().chars() {
            match character {
                '&' | '<' | '"' | '\t' | '\n' | '\r' => write!(output, "&#{};", character as u32)?,
                _ => write!(output, "{character}")?,
            }
        }
        writeln!(output, r#""/>"#)?;
    }
    writeln!(output, "</labels>")
}

/// The Mulan XML file beside an ARFF file, if there is one.
///
/// The parts of a data set share one label file, so `scene-train.arff.gz` finds `scene-train.xml`
/// or else `scene.xml`.
pub fn find_mulan_xml(arff: &Path) -> Option<PathBuf> {
    const PARTS: [&str; 14] = [
        "arff", "gz", "bz2", "train", "tra", "test", "tst", "val", "valid", "dev", "sparse",
        "dense", "fold", "",
    ];
    let mut stem = arff.file_name()?.to_str()?;
    loop {
        let (rest, part) = stem.rsplit_once(['.', '-', '_'])?;
        let part = part.trim_end_matches(|c: char| c.is_ascii_digit());
        if !PARTS.iter().any(|known| part.eq_ignore_ascii_case(known)) {
            return None;
        }
        stem = rest;
        let mut candidates =
            ["xml", "XML"].into_iter().map(|end| arff.with_file_name(format!("{stem}.{end}")));
        if let Some(path) = candidates.find(|path| path.is_file()) {
            return Some(path);
        }
    }
}
