//! Deciding what each named column is for, from the options and from training.

use std::borrow::Cow;
use std::path::Path;

use super::{Context, LabelColumns, Training, source};
use crate::error::{Fault, missing_column, quoted};
use crate::names::{closest, match_names, spare_names};
use crate::spelling::fold;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Its content decides.
    Auto,
    Number,
    Category,
    Text,
    Id,
    Label,
    Tags,
    /// Left out on request, but kept so that it can be written again.
    Ignore,
    /// Of no use to a trained model.
    Skip,
}

/// The role of each column. `own_labels` gives the label columns that the file itself names.
pub(super) fn assign(
    names: &[&str],
    context: &Context<'_>,
    own_labels: impl FnOnce() -> Result<Option<Vec<usize>>, Fault>,
) -> Result<Vec<Role>, Fault> {
    let options = context.options;
    let mut roles = Roles { names, roles: vec![Role::Auto; names.len()] };
    roles.name(options.tags.as_slice(), Role::Tags, "--tags")?;
    roles.name(options.id.as_slice(), Role::Id, "--id")?;
    roles.name(&options.ignore, Role::Ignore, "--ignore")?;
    if context.training.is_none() {
        roles.name(&options.text, Role::Text, "--text")?;
        roles.name(&options.category, Role::Category, "--category")?;
        roles.name(&options.numeric, Role::Number, "--numeric")?;
    }
    if let Some(labels) = &options.labels {
        let columns = roles.label_columns(labels)?;
        roles.set(columns, Role::Label, "--labels")?;
    }
    if let Some(training) = context.training {
        roles.follow(training)?;
    }
    if !roles.has_labels() {
        // A file for prediction is still good if the label file beside it is another file's.
        let own = own_labels().or_else(|fault| context.training.map(|_| None).ok_or(fault))?;
        for column in own.unwrap_or_default() {
            match roles.roles[column] {
                Role::Ignore => {}
                Role::Auto => roles.roles[column] = Role::Label,
                _ if context.training.is_some() => {}
                _ => roles.set([column], Role::Label, "the file's list of labels")?,
            }
        }
    }
    if context.training.is_some() {
        roles
            .roles
            .iter_mut()
            .filter(|role| **role == Role::Auto)
            .for_each(|role| *role = Role::Skip);
    } else if !roles.has_labels() && !options.allow_unlabelled {
        return Err(no_labels(names));
    }
    Ok(roles.roles)
}

/// The columns that have one of the `wanted` roles.
pub(super) fn positions(roles: &[Role], wanted: &[Role]) -> Vec<usize> {
    (0..roles.len()).filter(|&col| wanted.contains(&roles[col])).collect()
}

struct Roles<'a> {
    names: &'a [&'a str],
    roles: Vec<Role>,
}

impl Roles<'_> {
    fn has_labels(&self) -> bool {
        self.roles.iter().any(|role| matches!(role, Role::Label | Role::Tags))
    }

    fn name(&mut self, wanted: &[String], role: Role, option: &str) -> Result<(), Fault> {
        self.set(find_columns(wanted, self.names, option)?, role, option)
    }

    fn set(
        &mut self,
        columns: impl IntoIterator<Item = usize>,
        role: Role,
        by: &str,
    ) -> Result<(), Fault> {
        for column in columns {
            match self.roles[column] {
                // Ignoring one of a range of labels leaves it out.
                Role::Ignore if role == Role::Label => {}
                current if current == Role::Auto || current == role => self.roles[column] = role,
                _ => {
                    let name = quoted(self.names[column]);
                    return Err(Fault::new(format!(
                        "{by} and another option both claim column {name}"
                    )));
                }
            }
        }
        Ok(())
    }

    fn label_columns(&self, labels: &LabelColumns) -> Result<Vec<usize>, Fault> {
        let all = self.names.len();
        match *labels {
            LabelColumns::Named(ref wanted) => {
                // A name with commas in it arrives in pieces.
                let (whole, names) = ([wanted.join(", ")], self.names);
                find_columns(wanted, names, "--labels")
                    .or_else(|fault| find_columns(&whole, names, "").or(Err(fault)))
            }
            LabelColumns::First(count) | LabelColumns::Last(count) if count > all => Err(
                Fault::new(format!("--labels asks for {count} columns, but there are only {all}")),
            ),
            LabelColumns::First(count) => Ok((0..count).collect()),
            LabelColumns::Last(count) => Ok((all - count..all).collect()),
            LabelColumns::Xml(ref path) => mulan_labels(path, self.names)?.ok_or_else(|| {
                Fault::new(format!("{}: {}", path.display(), mlc_io_arff::Error::NotMulan))
            }),
        }
    }

    /// Gives the columns that training knew the roles they had then.
    fn follow(&mut self, training: &Training<'_>) -> Result<(), Fault> {
        let layout = training.layout;
        let mut wanted: Vec<(Cow<'_, str>, Role)> =
            training.numbers.iter().map(|name| (name, Role::Number)).collect();
        wanted.extend(training.categories.iter().map(|&name| (name.into(), Role::Category)));
        wanted.extend(training.texts.iter().map(|&name| (name.into(), Role::Text)));
        let features = wanted.len();
        if !self.roles.contains(&Role::Id) {
            wanted.extend(layout.id.iter().map(|name| (name.into(), Role::Id)));
        }
        if !self.has_labels() {
            wanted.extend(layout.tags.iter().map(|name| (name.into(), Role::Tags)));
            wanted.extend(layout.labels.iter().map(|name| (name.into(), Role::Label)));
        }
        let (names, roles): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
        let found = match_names(&names, self.names);
        if let Some(absent) = found[..features].iter().position(Option::is_none) {
            let closest = closest(&names[absent], spare_names(self.names, &found));
            return Err(Fault::new(missing_column(&names[absent], closest)));
        }
        // After training on tags, a column that happens to share a tag's name is not a label.
        let has = |role, present| {
            roles.iter().zip(&found).any(|(&r, at)| r == role && at.is_some() == present)
        };
        let by_tags = layout.tags.is_some() && (has(Role::Tags, true) || has(Role::Label, false));
        for (&role, &column) in roles.iter().zip(&found) {
            if let Some(column) = column
                && self.roles[column] == Role::Auto
                && !(by_tags && role == Role::Label)
            {
                self.roles[column] = role;
            }
        }
        Ok(())
    }
}

fn find_columns(wanted: &[String], names: &[&str], named_by: &str) -> Result<Vec<usize>, Fault> {
    let absent = |name: &String| {
        let hint = match closest(name, names.iter().copied()) {
            _ if name.parse::<usize>().is_ok() => {
                "if the first row is data, pass --no-header".to_owned()
            }
            Some(other) => format!("did you mean `{other}`?"),
            None => format!("the columns are {}", listed(names)),
        };
        Fault::new(format!("{named_by} names `{name}`, but there is no such column; {hint}"))
    };
    let found = match_names(wanted, names).into_iter().zip(wanted);
    found.map(|(column, name)| column.ok_or_else(|| absent(name))).collect()
}

/// The columns that a Mulan XML file names, or `None` if it is XML of another kind.
pub(super) fn mulan_labels(path: &Path, names: &[&str]) -> Result<Option<Vec<usize>>, Fault> {
    let shown = path.display().to_string();
    let bytes = source::load(path).map_err(|error| match error {
        crate::Error::Io { source, .. } => Fault::new(format!("cannot read {shown}: {source}")),
        other => Fault::new(other.to_string()),
    })?;
    // XML declares its own encoding, and Mulan's older files are often Latin-1.
    let declared = String::from_utf8_lossy(&bytes[..bytes.len().min(80)]);
    let encoding =
        (declared.split_once("encoding=").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1)))
            .and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()))
            .map_or(encoding_rs::UTF_8, encoding_rs::Encoding::output_encoding);
    match mlc_io_arff::read_mulan_xml(encoding.decode(&bytes).0.trim_start()) {
        Ok(labels) => find_columns(&labels, names, &shown).map(Some),
        Err(mlc_io_arff::Error::NotMulan) => Ok(None),
        Err(error) => Err(Fault::new(format!("{shown}: {error}"))),
    }
}

fn no_labels(names: &[&str]) -> Fault {
    const LIKELY: [&str; 7] = ["tags", "labels", "topics", "genres", "categories", "tag", "label"];
    let hint = match names.iter().find(|name| LIKELY.contains(&fold(name).as_str())) {
        Some(name) => format!("perhaps --tags {name}"),
        None => format!("the columns are {}", listed(names)),
    };
    Fault::new(format!(
        "nothing says which columns are labels; name them with --labels a,b (or first:N, last:N, \
         FILE.xml), or a column that lists them with --tags; {hint}"
    ))
}

fn listed(names: &[&str]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quoted(name)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
