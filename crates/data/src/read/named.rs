//! From a table with named columns to a data set: roles, then a schema, then values.

use foldhash::HashSet;
use mlc_formats::{Table, quoted};

use super::apply::apply;
use super::fields::{Field, fields, spread_lists};
use super::infer::{Evidence, infer};
use super::plain::PlainNumbers;
use super::roles::{Role, Roles};
use crate::builder::DatasetBuilder;
use crate::error::Fault;
use crate::options::{LabelColumns, ReadOptions, split_names};
use crate::schema::{ColumnKind, Schema};

pub(super) fn read<'t>(
    table: &'t Table,
    options: &ReadOptions,
    trained: Option<&Schema>,
) -> Result<DatasetBuilder<'t>, Fault> {
    let fields = wanted_fields(table, options, trained)?;
    let roles = Roles::assign(table, &fields, options, trained)?;
    let may_be_numbers = |role: &Role| match role {
        Role::Open => trained.is_none(),
        role => matches!(role, Role::Number | Role::Time),
    };
    let mut is_numeric: Vec<bool> = roles.roles.iter().map(may_be_numbers).collect();
    let trained_kinds = (trained.into_iter().flat_map(Schema::features))
        .flat_map(|column| std::iter::repeat_n(&column.kind, column.names().len()));
    for (kind, at) in trained_kinds.zip(&roles.trained_fields) {
        at.iter().for_each(|&at| is_numeric[at] = kind.numeric_width() > 0);
    }
    let plain = PlainNumbers::read(table, &fields, &is_numeric);

    let mut notes = Vec::new();
    let evidence =
        Evidence { table, fields: &fields, roles: &roles, plain: &plain, options, trained };
    let inferred = infer(&evidence, &mut notes)?;
    let mut builder = apply(table, &fields, plain, inferred, trained)?;
    builder.origin.notes.splice(..0, notes);
    Ok(builder)
}

/// The table's fields, taken apart and named as the options and the trained schema expect them.
fn wanted_fields<'t>(
    table: &'t Table,
    options: &ReadOptions,
    trained: Option<&Schema>,
) -> Result<Vec<Field<'t>>, Fault> {
    let mut tags: Vec<&str> = options.tags.iter().flat_map(|tags| split_names(tags)).collect();
    tags.extend(trained.iter().flat_map(|trained| trained.names_of(&ColumnKind::Tags)));
    let mut fields = fields(table, &tags);
    // The key `a.b` has the name of the key `b` inside `a`, and a model could not tell them apart.
    if trained.is_none() && fields.iter().any(|field| field.values().is_none()) {
        let mut seen = HashSet::default();
        if let Some(Field { name, .. }) = fields.iter().find(|field| !seen.insert(&field.name)) {
            return Err(Fault::new(format!("two columns are called {}; rename one", quoted(name))));
        }
    }

    let labels = match &options.labels {
        Some(LabelColumns::Named(names)) => &names[..],
        _ => &[],
    };
    let trained_names =
        trained.iter().flat_map(|trained| &trained.columns).map(|column| &column.name);
    spread_lists(&mut fields, labels.iter().chain(trained_names).map(String::as_str));
    if let Some(trained) = trained.filter(|_| !table.has_header()) {
        let names = numbered_columns(fields.len(), trained)?;
        fields.iter_mut().zip(names).for_each(|(field, name)| field.name = name.into());
    }
    Ok(fields)
}

/// `1`, `2`, …, skipping the training file's label columns if this file comes without them.
fn numbered_columns(width: usize, trained: &Schema) -> Result<Vec<String>, Fault> {
    let Some(all) = trained.headerless else {
        return Err(Fault::new("the model matches columns by name, so this file needs a header"));
    };
    let labels: HashSet<&str> =
        trained.names_of(&ColumnKind::Tags).chain(trained.names_of(&ColumnKind::Label)).collect();
    let unlabelled = all.saturating_sub(labels.len());
    if width != all && width != unlabelled {
        return Err(Fault::new(format!(
            "the model was trained without a header, so this file needs the same {all} columns, \
             or the {unlabelled} that are not labels, but it has {width}"
        )));
    }
    let names = (1..=all).map(|col| col.to_string());
    Ok(names.filter(|name| width == all || !labels.contains(name.as_str())).take(width).collect())
}
