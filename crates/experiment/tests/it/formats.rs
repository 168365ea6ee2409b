use std::fs;
use std::process::Command;

use mlc_experiment::stats::Summary;
use mlc_experiment::{Cell, Document, Table};
use tempfile::tempdir;

const AWKWARD: &str = "=1+2 <b>&\"x\"</b> | *a_b* $5 #1 {50%} \\end ~^ [é日本]\n\u{1b}[2J";

fn sample(name: &str) -> Document {
    let summary = |mean| Cell::summary(Some(Summary { mean, sd: Some(0.0125) }), 2);
    let mut cells = [summary(0.304), summary(0.296), summary(0.4), Cell::failed("failed")];
    Cell::mark_best(&mut cells, false);
    let mut table = Table::new(name, name, [name, "A", "B", "C", "D"]).grouped();
    table.push([Cell::text(name)].into_iter().chain(cells));
    table.push([Cell::text(name), Cell::p_value(0.0004)]);
    let mut document = Document::new(name);
    document.heading(name);
    document.paragraph(name);
    document.list([(name.to_owned(), name.to_owned())]);
    document.table(table);
    document
}

#[test]
fn every_format_shows_the_best_and_its_ties() {
    let document = sample("x");
    let markdown =
        "| x | **0.30** ± 0.01 | **0.30** ± 0.01 | 0.40 ± 0.01 | failed |\n|  | \\< 0.001 |";
    assert!(document.to_markdown().contains(markdown));
    assert!(document.to_text().contains("  x  *0.30 ± 0.01  *0.30 ± 0.01  0.40 ± 0.01  failed\n"));
    assert!(
        document.to_latex().contains(r"\textbf{0.30} $\pm$ 0.01 & 0.40 $\pm$ 0.01 & failed \\")
    );
    assert!(document.to_html().contains("<td><b>0.30</b><small> ± 0.01</small></td><td>0.40<"));
}

#[test]
fn names_stay_text() {
    let document = sample(AWKWARD);
    let html = document.to_html();
    assert!(
        html.contains("<h1>=1+2 &lt;b&gt;&amp;&quot;x&quot;&lt;/b&gt; |") && !html.contains("<b>&")
    );
    assert!(document.to_markdown().contains(r#"\<b\>\&"x"\</b\> \| \*a\_b\* \$5 \#1"#));
    assert!(document.to_latex().contains(r"\$5 \#1 \{50\%\} \textbackslash{}end"));
    assert!(!document.to_text().contains('\u{1b}'));
}

#[test]
fn csv_has_full_precision_and_no_formula() {
    let folder = tempdir().unwrap();
    sample("=A1").write(folder.path()).unwrap();
    assert_eq!(
        fs::read_to_string(folder.path().join("tables/a1.csv")).unwrap(),
        "'=A1,A,A sd,B,B sd,C,C sd,D\n\
         '=A1,0.304,0.0125,0.296,0.0125,0.4,0.0125,failed\n\
         '=A1,0.0004,,,,,,\n"
    );
}

#[test]
fn names_that_differ_only_in_case_or_punctuation_get_a_file_each() {
    let mut document = sample("../a b");
    document.append(sample("A_b"));
    document.append(sample("日本"));
    let folder = tempdir().unwrap();
    document.write(folder.path()).unwrap();
    for file in ["a-b.csv", "a-b-2.csv", "item.csv"] {
        assert!(folder.path().join("tables").join(file).exists(), "{file}");
    }
}

#[test]
fn the_latex_compiles() {
    let has_booktabs = Command::new("kpsewhich").arg("booktabs.sty").output();
    if !has_booktabs.is_ok_and(|output| output.status.success()) {
        return eprintln!("skipped: there is no LaTeX with booktabs");
    }
    let mut document = sample(AWKWARD);
    document.paragraph((' '..'\u{400}').chain('\u{2010}'..'\u{2213}').collect::<String>());
    let folder = tempdir().unwrap();
    document.write(folder.path()).unwrap();
    let mut latex = Command::new("pdflatex");
    latex.args(["-interaction=nonstopmode", "-halt-on-error", "-draftmode", "report.tex"]);
    let output = latex.current_dir(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
