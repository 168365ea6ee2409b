//! What each field is for, as far as the options, the file or a trained schema say.

use mlc_formats::{Declared, Table, quoted};

use super::fields::Field;
use crate::error::{Fault, Problem};
use crate::hint::{Hint, OptionName};
use crate::names::{closest, match_names, spare_names};
use crate::options::{LabelColumns, ReadOptions, split_names};
use crate::schema::{ColumnKind, Schema};
use crate::spelling::fold;

/// What the names of the columns that `mlc tag` adds start with.
const OUTPUT_PREFIX: &str = "mlc_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Its cells decide, or the trained schema does.
    Open,
    Number,
    Category,
    Text,
    Id,
    Group,
    Time,
    Label,
    Tags,
    Ignored,
    /// A model's own output, from which no model may learn.
    Output,
}

/// The role of each field.
pub(super) struct Roles<'a> {
    fields: &'a [Field<'a>],
    names: Vec<&'a str>,
    pub(super) roles: Vec<Role>,
    /// The objects that stand for the labels in them, whose names then leave them out.
    label_parents: Vec<&'a str>,
    /// The field, if any, of each feature of the trained schema.
    pub(super) trained_fields: Vec<Option<usize>>,
}

impl<'a> Roles<'a> {
    pub(super) fn assign(
        table: &Table,
        fields: &'a [Field<'a>],
        options: &ReadOptions,
        trained: Option<&Schema>,
    ) -> Result<Self, Fault> {
        let names: Vec<&str> = fields.iter().map(|field| &*field.name).collect();
        let is_output = |name: &str| {
            name.get(..OUTPUT_PREFIX.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(OUTPUT_PREFIX))
        };
        let roles =
            names.iter().map(|name| if is_output(name) { Role::Output } else { Role::Open });
        let (label_parents, trained_fields) = (Vec::new(), Vec::new());
        let mut all = Self { fields, roles: roles.collect(), names, label_parents, trained_fields };

        all.name(&options.ignore, Role::Ignored)?;
        all.name(options.id.as_slice(), Role::Id)?;
        all.name(options.group.as_slice(), Role::Group)?;
        all.name(options.time.as_slice(), Role::Time)?;
        let reads_labels = !(options.skip_labels && trained.is_some());
        if reads_labels {
            all.name_labels(table, options)?;
        }
        match trained {
            Some(trained) => all.follow(trained, reads_labels)?,
            None => {
                all.name(&options.text, Role::Text)?;
                all.name(&options.category, Role::Category)?;
                all.name(&options.numeric, Role::Number)?;
            }
        }
        if reads_labels && !all.has_labels() {
            all.declared_labels(table, trained.is_some())?;
            if !all.has_labels() && trained.is_none() && !options.allow_unlabelled {
                return Err(all.no_labels());
            }
        }
        Ok(all)
    }

    /// The fields that have `role`.
    pub(super) fn with(&self, role: Role) -> Vec<&'a Field<'a>> {
        let fields = self.fields.iter().zip(&self.roles);
        fields.filter(|&(_, &own)| own == role).map(|(field, _)| field).collect()
    }

    /// The name of each label column's label.
    pub(super) fn label_names(&self) -> Vec<String> {
        let name = |field: &&Field<'_>| {
            let key = match self.label_parents[..] {
                [parent] => field.name.strip_prefix(parent).and_then(|rest| rest.strip_prefix('.')),
                _ => None,
            };
            key.filter(|key| !self.names.contains(key)).unwrap_or(&field.name).to_owned()
        };
        self.with(Role::Label).iter().map(name).collect()
    }

    fn has_labels(&self) -> bool {
        self.roles.iter().any(|role| matches!(role, Role::Label | Role::Tags))
    }

    fn name_labels(&mut self, table: &Table, options: &ReadOptions) -> Result<(), Fault> {
        if let Some(tags) = &options.tags {
            self.name_list(&split_names(tags).collect::<Vec<_>>(), Role::Tags)?;
        }
        let own: Vec<usize> =
            (0..self.roles.len()).filter(|&at| self.roles[at] != Role::Output).collect();
        match options.labels {
            None => Ok(()),
            Some(LabelColumns::Named(ref names)) => self.name_list(names, Role::Label),
            Some(LabelColumns::First(count) | LabelColumns::Last(count)) if count > own.len() => {
                let all = own.len();
                Err(Fault::new(format!(
                    "{count} columns cannot be labels, as there are only {all}"
                )))
            }
            Some(LabelColumns::First(count)) => self.set(&own[..count], Role::Label),
            Some(LabelColumns::Last(count)) => self.set(&own[own.len() - count..], Role::Label),
            Some(LabelColumns::Xml(ref path)) => {
                let columns = mlc_formats::mulan_columns(path, table).map_err(described)?;
                let names: Vec<_> = columns.iter().map(|&col| &table.columns()[col].name).collect();
                self.name(&names, Role::Label)
            }
        }
    }

    /// Like [`Self::name`], for a list that may be one name with commas in it.
    fn name_list(&mut self, wanted: &[impl AsRef<str>], role: Role) -> Result<(), Fault> {
        let whole = [wanted.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ")];
        match match_names(&whole, &self.names)[0] {
            Some(_) => self.name(&whole, role),
            None => self.name(wanted, role),
        }
    }

    /// Gives `role` to the fields with these names, to their repeats, and to the fields inside them.
    fn name(&mut self, wanted: &[impl AsRef<str>], role: Role) -> Result<(), Fault> {
        for (name, found) in wanted.iter().map(AsRef::as_ref).zip(match_names(wanted, &self.names))
        {
            let chosen = match found {
                Some(at) if matches!(role, Role::Id | Role::Group | Role::Time) => vec![at],
                Some(at) => self.with_repeats(at, role)?,
                None => self.inside(name, role)?,
            };
            self.set(&chosen, role)?;
        }
        Ok(())
    }

    fn with_repeats(&self, at: usize, role: Role) -> Result<Vec<usize>, Fault> {
        let name = self.names[at];
        // A data frame that has read a repeated name writes it as `name.1`.
        let is_numbered = |other: &str| {
            let number = other.strip_prefix(name).and_then(|rest| rest.strip_prefix('.'));
            role == Role::Tags && number.is_some_and(|number| number.parse::<u8>().is_ok())
        };
        let repeats = (at + 1..self.names.len()).filter(|&other| {
            self.names[other].starts_with(name)
                && (self.fields[other].repeated_name() == Some(name)
                    || is_numbered(self.names[other]))
        });
        let all: Vec<usize> = std::iter::once(at).chain(repeats).collect();
        if role == Role::Label && all.len() > 1 {
            return Err(Fault::new(format!("two columns are called {}; rename one", quoted(name))));
        }
        Ok(all)
    }

    /// The fields inside the object called `parent`.
    fn inside(&mut self, parent: &str, role: Role) -> Result<Vec<usize>, Fault> {
        let key = fold(parent);
        let own_spelling = |name: &'a str| {
            name.match_indices('.').map(|(dot, _)| &name[..dot]).find(|start| fold(start) == key)
        };
        let children: Vec<usize> =
            (0..self.names.len()).filter(|&at| own_spelling(self.names[at]).is_some()).collect();
        match children[..] {
            [first, ..] if !matches!(role, Role::Id | Role::Group | Role::Time) => {
                self.label_parents
                    .extend(own_spelling(self.names[first]).filter(|_| role == Role::Label));
                Ok(children)
            }
            _ => Err(self.no_such_column(parent)),
        }
    }

    fn set(&mut self, fields: &[usize], role: Role) -> Result<(), Fault> {
        for &at in fields {
            let problem = match self.roles[at] {
                // Ignoring one of a range of labels leaves it out.
                Role::Ignored if role == Role::Label => continue,
                Role::Output if role == Role::Ignored => continue,
                Role::Output => {
                    "holds a model's own output, so no model learns from it; copy the tags that you accept to a column of your own"
                }
                current if current == Role::Open || current == role => {
                    self.roles[at] = role;
                    continue;
                }
                _ => "is claimed by two options",
            };
            return Err(Fault::new(format!("column {} {problem}", quoted(self.names[at]))));
        }
        Ok(())
    }

    /// Finds the columns that training knew.
    fn follow(&mut self, trained: &Schema, reads_labels: bool) -> Result<(), Fault> {
        let features =
            || trained.features().flat_map(|column| column.names().map(move |name| (name, column)));
        let mut wanted: Vec<_> = features().map(|(name, _)| name).collect();
        let (count, mut roles) = (wanted.len(), Vec::new());
        let mut want = |names: &mut dyn Iterator<Item = &str>, role| {
            for name in names {
                wanted.push(name.to_owned().into());
                roles.push(role);
            }
        };
        if !self.roles.contains(&Role::Id) {
            want(&mut trained.names_of(&ColumnKind::Id), Role::Id);
        }
        let by_columns = trained.names_of(&ColumnKind::Label).next().is_some();
        if reads_labels && !self.has_labels() {
            want(&mut trained.names_of(&ColumnKind::Tags), Role::Tags);
            match by_columns {
                true => want(&mut trained.names_of(&ColumnKind::Label), Role::Label),
                false => want(&mut trained.labels.iter().map(String::as_str), Role::Label),
            }
        }
        let found = match_names(&wanted, &self.names);
        let is_lacking =
            features().zip(&found).position(|((_, column), at)| at.is_none() && !column.optional);
        if let Some(absent) = is_lacking {
            let name = wanted[absent].to_string();
            let closest = closest(&name, spare_names(&self.names, &found)).map(str::to_owned);
            return Err(Problem::MissingColumn { name, closest }.into());
        }
        let others = || roles.iter().copied().zip(found[count..].iter().copied());
        let has =
            |wanted, present| others().any(|(role, at)| role == wanted && at.is_some() == present);
        // After training on tags, a column that happens to share a tag's name is not a label.
        let by_tags = trained.names_of(&ColumnKind::Tags).next().is_some()
            && (has(Role::Tags, true) || has(Role::Label, false));
        for (role, at) in others().filter_map(|(role, at)| Some((role, at?))) {
            let is_feature = !by_columns && found[..count].contains(&Some(at));
            if self.roles[at] == Role::Open && !((by_tags || is_feature) && role == Role::Label) {
                let fields =
                    if role == Role::Tags { self.with_repeats(at, role)? } else { vec![at] };
                fields.into_iter().for_each(|at| self.roles[at] = role);
            }
        }
        // Labels that were named without their object are named so again.
        let mut labels = trained
            .columns
            .iter()
            .filter(|column| column.kind == ColumnKind::Label)
            .zip(&trained.labels);
        let parent =
            labels.find_map(|(column, label)| column.name.strip_suffix(label)?.strip_suffix('.'));
        if let Some(parent) = parent.filter(|_| self.label_parents.is_empty()) {
            let own = self
                .names
                .iter()
                .find_map(|name| name.get(..parent.len()).filter(|&start| start == parent));
            self.label_parents.extend(own);
        }
        self.trained_fields = found[..count].to_vec();
        Ok(())
    }

    /// Takes the labels that the file marks itself. A file for prediction is good without them.
    fn declared_labels(&mut self, table: &Table, is_trained: bool) -> Result<(), Fault> {
        let (fields, role) = match table.declared() {
            Declared::Columns(columns) => (columns.as_slice(), Role::Label),
            Declared::Tags(column) => (std::slice::from_ref(column), Role::Tags),
            Declared::Broken(why) if !is_trained => return Err(Fault::new(why)),
            _ => return Ok(()),
        };
        let is_free = |&at: &usize| {
            !is_trained || self.roles[at] == Role::Open && !self.trained_fields.contains(&Some(at))
        };
        self.set(&fields.iter().copied().filter(is_free).collect::<Vec<_>>(), role)
    }

    fn columns(&self) -> Vec<String> {
        self.names.iter().map(|&name| name.to_owned()).collect()
    }

    fn no_such_column(&self, name: &str) -> Fault {
        let is_number = name.parse::<usize>().is_ok();
        let closest = closest(name, self.names.iter().copied()).filter(|_| !is_number);
        let problem = Problem::NoSuchColumn {
            name: name.to_owned(),
            closest: closest.map(str::to_owned),
            columns: self.columns(),
        };
        let hint = is_number.then(|| Hint::new("if the first row is data", OptionName::NoHeader));
        Fault::from(problem).with_hints(hint)
    }

    fn no_labels(&self) -> Fault {
        const LIKELY: [&str; 7] =
            ["tags", "labels", "topics", "genres", "categories", "tag", "label"];
        let likely = self.names.iter().find(|name| LIKELY.contains(&fold(name).as_str()));
        let tags = Hint::new("for a column that lists them", OptionName::Tags);
        Fault::from(Problem::NoLabels { columns: self.columns() }).with_hints([
            Hint { value: likely.map(|&name| name.to_owned()), ..tags },
            Hint::new("for a yes/no column each", OptionName::Labels),
        ])
    }
}

/// An error about another file, with its cause.
fn described(error: mlc_formats::Error) -> Fault {
    let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}"));
    Fault::new(format!("{error}{}", cause.unwrap_or_default()))
}
