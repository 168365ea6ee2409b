//! One table, saved in the many ways that people and programs save it.

use std::io::Write;

use mlc_data::Dataset;

use crate::support::*;

const TAGS: &str = "--tags tags";

#[track_caller]
fn assert_reads_like_the_clean_file(file: impl AsRef<[u8]>) {
    let (clean, data) = (read(tickets(), TAGS), read(file, TAGS));
    assert_eq!(ids(&data), ids(&clean));
    assert_eq!(data.labels(), clean.labels());
    assert_eq!(encoded(&data), encoded(&clean));
}

/// The clean file with other spellings in some cells.
fn respelled(separator: &str, changes: &[(&str, &str)]) -> String {
    tickets_with(separator, |_, _, cell| {
        changes.iter().find(|(old, _)| *old == cell).map_or(cell, |(_, new)| new).to_owned()
    })
}

#[test]
fn the_clean_file_reads_as_written() {
    let data = read(tickets(), TAGS);
    assert_eq!(ids(&data), ["007", "008", "009", "010", "011"]);
    assert_eq!(data.label_names(), ["billing", "login", "refund"]);
    assert_eq!(pattern(data.labels()), "101 010 ??? 100 001");
    assert_eq!(data.summary().labels_per_row, 1.25);
    let columns: Vec<_> = data.summary().columns.iter().map(ToString::to_string).collect();
    let expected = [
        "opened: date",
        "subject: free text",
        "channel: category of 3 values",
        "seats, spend: number",
        "id: identifier, not used",
        "tags: tags, separated by \";\"",
    ];
    assert_eq!(columns, expected);
}

#[test]
fn separators_and_line_ends_do_not_matter() {
    for separator in [";", "\t", "|", ", ", " ; "] {
        assert_reads_like_the_clean_file(respelled(separator, &[]));
    }
    for end in ["\r\n", "\r", "\n\n", ",\n", ",,\r\n", "\n,,,,,,\n", "\n   \n"] {
        assert_reads_like_the_clean_file(tickets().replace('\n', end));
    }
    assert_reads_like_the_clean_file(tickets().trim_end());
}

#[test]
fn what_surrounds_the_table_is_skipped() {
    for above in [
        "Ticket report\n\n",
        "Ticket report,,,,,,\n,,,,,,\n",
        "# Exported: 2024-03-01, 09:00\n# Source: desk\n",
        "Exported,2024-03-01\n",
        "Details,,,,Values,,\n",
        "sep=,\n",
    ] {
        assert_reads_like_the_clean_file(format!("{above}{}", tickets()));
    }
    assert_reads_like_the_clean_file(tickets() + "Total,,,,19,5341.75,\n");
    let header = TICKETS[0].join(",");
    for units in [",,,,-,-,", ",,,,,[EUR],"] {
        assert_reads_like_the_clean_file(tickets().replacen('\n', &format!("\n{units}\n"), 1));
    }
    assert_reads_like_the_clean_file(tickets().replace("010,", &format!("{header}\n010,")));
}

#[test]
fn numbers_may_be_spelled_in_local_ways() {
    for (separator, spellings) in [
        (";", ["1250,5", "-8,25", "99", "0,5", "4000"]),
        (";", ["1.250,5", "-8,25", "99", "0,5", "4.000"]),
        ("\t", ["1\u{a0}250,50 €", "−8,25 €", "99,00 €", "0,50 €", "4\u{a0}000,00 €"]),
        (",", ["$1,250.50", "($8.25)", "$99", "$0.50", "$4,000"]),
        (",", ["1.2505E+03", "8.25-", "９９", ".5", "+4000"]),
    ] {
        let changes: Vec<_> = TICKETS[1..].iter().map(|row| row[5]).zip(spellings).collect();
        assert_reads_like_the_clean_file(respelled(separator, &changes));
    }
}

#[test]
fn words_may_be_spelled_loosely() {
    for missing in ["NA", "n/a", "NaN", "null", "None", "-", "?", "#N/A"] {
        assert_reads_like_the_clean_file(respelled(",", &[("", missing)]));
    }
    let changes = [
        ("tags", " Tags "),
        ("billing", "BILLING "),
        ("refund", "['refund']"),
        ("phone", " Phone."),
    ];
    assert_reads_like_the_clean_file(respelled(",", &changes));
    assert_reads_like_the_clean_file(tickets().replacen("email", "EMAIL", 1));
    assert_reads_like_the_clean_file(tickets().replace("é", "e\u{301}").replace("n't", "n’t"));
}

#[test]
fn encodings_are_read_by_mark_or_by_name() {
    let marked = format!("\u{feff}{}", tickets());
    assert_reads_like_the_clean_file(&marked);
    assert_reads_like_the_clean_file(
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(),
    );
    let latin: Vec<u8> = tickets().chars().map(|character| character as u8).collect();
    assert_refused(&latin, TAGS, &["line 3", "UTF-8", "--encoding"]);
    assert_eq!(
        content(&read(&latin, "--tags tags --encoding latin1")),
        content(&read(tickets(), TAGS))
    );
    assert_refused(
        tickets().encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        TAGS,
        &["utf-16le"],
    );
    assert_refused(b"PK\x03\x04\x14\x00", TAGS, &["workbook", "damaged"]);
}

#[test]
fn packed_files_are_known_by_content_and_must_be_whole() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(tickets().as_bytes()).unwrap();
    let (packed, file) = (packer.finish().unwrap(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, &packed).unwrap();
    assert_eq!(
        content(&Dataset::read(&file, &options(TAGS)).unwrap()),
        content(&read(tickets(), TAGS))
    );
    std::fs::write(&file, &packed[..packed.len() - 9]).unwrap();
    assert_mentions(Dataset::read(&file, &options(TAGS)), &["cannot read"]);
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    let raw = "text\ttags\n\"Great\" he said\ta\n\"never closed\tb\nplain\ta\nit is 12\"\tb\n";
    assert_eq!(pattern(read(raw, "--tags tags --text text").labels()), "10 01 10 01");
    assert_refused("text,tags\nfine,a\n\"never closed,b\nplain,a\n", TAGS, &["line 3", "quote"]);
    let broken_line = "text\ttags\n\"two\nlines\"\ta\nplain\tb\n";
    assert_eq!(read(broken_line, TAGS).rows(), 2);
}

#[test]
fn line_breaks_in_cells_are_right_throughout_a_large_file() {
    let line = |row: usize| {
        format!("r{row},\"a,b\n{}\"\"c\"\"\",t{}\n", "1,2,3\n".repeat(row % 9), row % 3)
    };
    let file = format!("id,text,tags\n{}", (0..30_000).map(line).collect::<String>());
    let data = read(&file, TAGS);
    assert!(ids(&data).into_iter().eq((0..30_000).map(|row| format!("r{row}"))));
    assert_eq!(data.summary().label_counts, [10_000; 3]);
    assert_refused(format!("{file}x,y\n"), TAGS, &[&format!("line {}", file.lines().count() + 1)]);
}

#[test]
fn a_missing_header_is_noticed() {
    let file = "My favourite food is anything\t27\teebbqej\nWhy is it so hard\t2,3\ted00q6i\nno way\t2\teezlygj\n";
    assert_refused(file, "--tags 2", &["--no-header"]);
    assert_refused("0.5,3,1,0\n0.7,2,0,1\n", "--labels last:2", &["line 1", "--no-header"]);
    let data = read(file, "--no-header --tags 2");
    assert_eq!(
        (data.label_names().join(" "), pattern(data.labels())),
        ("2 3 27".into(), "001 110 100".into())
    );
    assert_eq!(read("0,1,2,3\n0.5,3,1,0\n0.7,2,0,1\n", "--labels last:2").rows(), 2);
}

#[test]
fn a_header_of_codes_or_positions_is_no_data() {
    let diagnoses = "note,428.0,250,401.9\nshort of breath,1,0,\nthirsty,0,1,1\n";
    assert_eq!(read(diagnoses, "--labels last:3").label_names(), ["428.0", "250", "401.9"]);
    assert_eq!(read("1,2\nso hard,27\nno way,2\n", "--tags 2").rows(), 2);
    // Counts that happen to be high in the first row.
    assert_refused("3,2,1,0,0\n0,1,0,1,0\n1,0,0,0,1\n", "--labels last:2", &["--no-header"]);
}

#[test]
fn a_broken_table_is_refused_with_its_line() {
    assert_refused("a,b,tags\n1,2,x\n3,4\n", TAGS, &["line 3", "2 cells"]);
    assert_refused("a,a,x\n1,0,2\n", "--labels a", &["two columns", "`a`"]);
    assert_refused("a,tags\n", TAGS, &["no rows"]);
    assert_refused(" \n", TAGS, &["empty"]);
    assert_refused(tickets(), "--tags tgas", &["tgas", "did you mean `tags`"]);
    assert_refused(tickets(), "", &["--labels", "--tags tags"]);
}

#[test]
fn a_blank_beside_a_tick_is_a_no_unless_the_file_writes_its_noes() {
    let labels = |rows: &str| pattern(read(format!("size,a,b\n{rows}"), "--labels a,b").labels());
    assert_eq!(labels("1.5,x,\n2.5,,x\n3.5,,\n4.5,x,?\n"), "10 01 ?? 1?");
    assert_eq!(labels("1.5,1,\n2.5,0,1\n"), "1? 01");
    assert_eq!(labels(&format!("{}2.5,0,x\n", "1.5,x,\n".repeat(5))), "10 10 10 10 10 01");
}

#[test]
fn a_row_without_an_id_does_not_cost_the_others_theirs() {
    let rows: String = (1..30).map(|row| format!("T-{row},{row}.5,a\n")).collect();
    let data = read(format!("id,size,tags\n,0.5,b\n{rows}"), TAGS);
    assert_eq!(ids(&data)[..2], ["", "T-1"]);
}

#[test]
fn a_last_row_of_data_may_say_total() {
    assert_eq!(read("flag,tags\n1,mean\n0,max\n1,sum\n", TAGS).rows(), 3);
    assert_eq!(read("n,kind,tags\n1,total,a\n2,partial,b\n3,total,a\n", TAGS).rows(), 3);
}
