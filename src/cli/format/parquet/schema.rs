//! The columns of a Parquet file, from its tree of fields.

use arrow_schema::{DataType, Fields, TimeUnit};
use parquet::arrow::parquet_to_arrow_schema;
use parquet::basic::{ConvertedType, Repetition};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::{SchemaDescriptor, Type};

use super::text::Meaning;
use crate::cli::format::contents::MAX_COLUMNS;
use crate::cli::format::memory::Memory;
use crate::cli::message::{Code, Failure, Outcome};

pub(super) struct Column {
    /// With its path, as in "request.ms", and its unit if it is a duration.
    pub name: String,
    /// Its index among the file's own columns, which include the parts of maps.
    pub leaf: usize,
    pub meaning: Meaning,
    pub shape: Shape,
    is_in_struct: bool,
    is_collection: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// A scalar, or a list of scalars.
    Flat,
    /// A map, or a list of lists or structs. It is never decoded.
    Nested,
}

/// Those in structs come after the plain ones, and lists and maps last, so that they do not move the others.
pub(super) fn columns(file: &FileMetaData, memory: &Memory) -> Outcome<Vec<Column>> {
    let schema = file.schema_descr();
    // Parquet has no durations. Writers that use Arrow note them in a schema of their own.
    let arrow = parquet_to_arrow_schema(schema, file.key_value_metadata()).ok();
    let mut walk = Walk { schema, memory, next_leaf: 0, columns: Vec::new() };
    walk.visit(file.schema(), arrow.as_ref().map(|arrow| arrow.fields()), "")?;
    if walk.columns.len() > MAX_COLUMNS {
        let text = format!("it has more than {MAX_COLUMNS} columns");
        return Err(Failure::input(Code::TooLarge, text));
    }
    walk.columns.sort_by_key(|column| (column.is_collection, column.is_in_struct));
    Ok(walk.columns)
}

struct Walk<'a> {
    schema: &'a SchemaDescriptor,
    memory: &'a Memory,
    next_leaf: usize,
    columns: Vec<Column>,
}

impl Walk<'_> {
    fn visit(&mut self, group: &Type, arrow: Option<&Fields>, prefix: &str) -> Outcome<()> {
        let fields = group.get_fields().iter().filter(|field| leaves(field) > 0);
        for (index, field) in fields.enumerate() {
            self.memory.charge(2 * (prefix.len() + field.name().len()) as u64)?;
            let path = format!("{prefix}{}", field.name());
            let arrow = arrow.and_then(|fields| fields.get(index)).map(|it| it.data_type());
            if field.is_group() && !is_collection(field) {
                let inner = match arrow {
                    Some(DataType::Struct(inner)) => Some(inner),
                    _ => None,
                };
                self.visit(field, inner, &format!("{path}."))?;
                continue;
            }

            let leaf = self.schema.column(self.next_leaf);
            let meaning = Meaning::of(leaf.self_type());
            let is_flat = leaves(field) == 1 && leaf.max_rep_level() <= 1;
            let shape = if is_flat { Shape::Flat } else { Shape::Nested };
            let name = match unit(meaning, arrow) {
                Some(unit) if is_flat => format!("{path} ({unit})"),
                _ => path,
            };
            let is_in_struct = !prefix.is_empty();
            self.columns.push(Column {
                name,
                leaf: self.next_leaf,
                meaning,
                shape,
                is_in_struct,
                is_collection: is_collection(field),
            });
            self.next_leaf += leaves(field);
        }
        Ok(())
    }
}

fn unit(meaning: Meaning, arrow: Option<&DataType>) -> Option<&'static str> {
    match (meaning, arrow) {
        (Meaning::Interval, _) | (_, Some(DataType::Duration(TimeUnit::Millisecond))) => Some("ms"),
        (_, Some(DataType::Duration(TimeUnit::Second))) => Some("s"),
        (_, Some(DataType::Duration(TimeUnit::Microsecond))) => Some("µs"),
        (_, Some(DataType::Duration(TimeUnit::Nanosecond))) => Some("ns"),
        _ => None,
    }
}

fn is_collection(field: &Type) -> bool {
    use ConvertedType::{LIST, MAP, MAP_KEY_VALUE};
    let info = field.get_basic_info();
    matches!(info.converted_type(), LIST | MAP | MAP_KEY_VALUE)
        || info.has_repetition() && info.repetition() == Repetition::REPEATED
}

fn leaves(field: &Type) -> usize {
    if field.is_primitive() {
        return 1;
    }
    field.get_fields().iter().map(|inner| leaves(inner)).sum()
}
